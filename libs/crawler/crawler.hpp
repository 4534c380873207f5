#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "crawl/pointers.hpp"
#include "crawl/politeness.hpp"
#include "crawler/settings.hpp"

namespace crosstalk::crawler {

// Runs many visits at once, politely, and puts what they bring into the directory. It uses the
// disk, so give it a loop that may block; callbacks run there. A fault of the disk ends the loop.
class Crawler {
 public:
  struct Visited {
    adstxt::Source source;
    adstxt::Fetch fetch;
    std::vector<crawl::Pointer> pointers;
  };
  using Done = std::function<void(const Visited&)>;

  // All three outlive this.
  Crawler(Loop& loop, adstxt::Directory& directory, const Settings& settings);

  // `done` is called once the result is stored. A source already under way is not visited twice.
  void visit(adstxt::Entry known, Done done);
  // As the directory has it, or else as a source that was never tried.
  adstxt::Entry recall(const adstxt::Source& source) const;
  // For a source that needs no visit.
  std::vector<crawl::Pointer> pointers_of(const adstxt::Source& source) const;

  bool has_room() const;  // Whether more visits would start soon.
  bool is_full() const { return jobs_.size() >= 2 * jobs_max_; }
  std::size_t visit_count() const { return jobs_.size(); }
  bool is_visiting(const adstxt::Source& source) const { return ids_.contains(source); }

  Task on_room = [] {};
  Done on_visited = [](const Visited&) {};  // For every visit.

 private:
  using Id = crawl::Turns::Visitor;

  struct Job {
    crawl::Visit visit;
    std::vector<Done> callbacks;
    std::string turn;  // The one that it has or waits for.
  };

  void wake();
  void grant_turns();
  void step(Id id);
  void end_turn(Job& job);
  void store_soon(Id id);
  void store();
  std::vector<crawl::Pointer> pointers_of(const adstxt::File& file,
                                          const adstxt::Source& source) const;

  adstxt::Directory& directory_;
  const Settings& settings_;
  const std::size_t jobs_max_;
  crawl::Turns turns_;
  crawl::Respites respites_;
  crawl::RobotsCache robots_;
  std::unordered_map<Id, Job> jobs_;
  std::map<adstxt::Source, Id> ids_;
  Id next_id_ = 0;
  std::size_t fetching_ = 0;
  bool is_woken_ = false;
  std::vector<Id> unstored_;
  std::size_t unstored_bytes_ = 0;
  Timer turn_timer_;
  Timer store_timer_;
  http_client::Fetcher fetcher_;
};

}  // namespace crosstalk::crawler
