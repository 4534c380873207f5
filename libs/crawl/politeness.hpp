#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "core/time.hpp"
#include "http_client/reply.hpp"
#include "http_client/url.hpp"

namespace crosstalk::crawl {

// Gives each domain one visitor at a time, with a pause between two. Nobody waits behind the
// visitor of another domain.
class Turns {
 public:
  using Visitor = std::uint64_t;

  explicit Turns(Duration pause) : pause_{pause} {}

  void ask(const std::string& domain, Visitor visitor);
  // A visitor whose turn has come. It lasts until release().
  std::optional<Visitor> grant(SteadyTime now);
  void release(std::string domain, SteadyTime now);
  std::optional<SteadyTime> end_of_next_pause() const;
  std::size_t ready_count() const { return ready_.size(); }

 private:
  Duration pause_;
  std::unordered_map<std::string, std::list<Visitor>> waiting_;  // For each domain that is taken.
  std::deque<Visitor> ready_;
  std::deque<std::pair<SteadyTime, std::string>> pausing_;
};

// Hosts that are left alone for a while, because they ask for that or keep timing out. Thousands
// of sites can redirect to one such host.
class Respites {
 public:
  void note(const http_client::Url& url, const http_client::Reply& reply, WallTime now);
  // What stands in for the host's reply, if it is not to be asked now.
  std::optional<http_client::Reply> excuse(const http_client::Url& url, WallTime now) const;

 private:
  struct Respite {
    WallTime until;
    int status = 0;  // With which it asked. Zero after time-outs.
    int timeouts = 0;
  };

  std::unordered_map<std::string, Respite> hosts_;
};

}  // namespace crosstalk::crawl
