#pragma once

#include <array>
#include <deque>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "crawler/crawler.hpp"
#include "crawler/delivery.hpp"

namespace crosstalk::crawler {

using OutcomeCounts = std::array<std::size_t, adstxt::outcome_count>;

// One crawl of the listed domains: reads the lists, visits each domain and what it points to, and
// writes to the stores. It takes up an unfinished pass over the same list. Use it on the crawler's
// loop, and let that loop end before this does, unless the pass has ended.
class Pass {
 public:
  struct Options {
    std::vector<std::string> hosts;  // Beside those of the stores.
    std::vector<std::string> app_urls;
    bool starts_over = false;
    bool only_if_due = false;   // Do nothing while the last pass over this list is recent.
    Duration store_patience{};  // For how long a failing store is tried again.
  };

  enum class Phase { reading, fetching, writing, ended };

  struct Input {
    std::string store;
    std::size_t domains = 0;
    std::size_t skipped = 0;
    std::vector<crawl::DomainList::Skipped> first_skipped;
    std::string error;
  };

  struct Output {
    std::string store;
    Delivered delivered;
    std::string error;
    bool has_ended = false;
  };

  struct Progress {
    Phase phase = Phase::reading;
    WallTime started_at;    // Of the first run of this pass. The epoch if no list names a domain.
    std::size_t total = 0;  // It grows as files point to others.
    std::size_t done = 0;
    std::size_t done_earlier = 0;  // Before a restart.
    OutcomeCounts outcomes{};
    std::vector<Input> inputs;
    std::vector<Output> outputs;
  };

  Pass(Loop& loop, adstxt::Directory& directory, Crawler& crawler, const Settings& settings,
       Options options, Task on_end);

  // Call it when the crawler has room.
  void feed();
  const Progress& progress() const { return progress_; }

 private:
  struct Item {
    adstxt::Source source;
    bool leads_on = true;  // A partner's own pointers are not followed.
    std::string app_url;
  };

  void begin(std::vector<std::string> hosts);
  bool open(std::uint64_t list_checksum);
  void save(bool is_finished);
  void enter(Item item);
  void count(const Item& item, adstxt::Outcome outcome,
             const std::vector<crawl::Pointer>& pointers);
  void write();
  void write_to(std::size_t place, const std::stop_token& stop);
  void end();

  Loop& loop_;
  adstxt::Directory& directory_;
  Crawler& crawler_;
  const Settings& settings_;
  Options options_;
  Task on_end_;
  Progress progress_;
  std::uint64_t list_checksum_ = 0;
  std::uint64_t first_sequence_ = 0;  // What the directory got later belongs to this pass.
  std::set<adstxt::Source> entered_;
  std::deque<Item> queue_;
  Harvest harvest_;
  Timer resume_timer_;
  std::vector<std::jthread> threads_;
};

}  // namespace crosstalk::crawler
