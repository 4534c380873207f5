#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "adstxt/source.hpp"

namespace crosstalk::crawler {

// The sources that lookups ask for, without repeats and at a bounded rate. For any thread.
class Demand {
 public:
  struct Wanted {
    adstxt::Source source;
    std::string url;
  };

  explicit Demand(std::size_t per_second) : per_second_{per_second}, allowance_{per_second} {}

  // False if it passes the rate.
  bool want(const adstxt::Source& source, std::string_view url);
  // What was asked for since the last call.
  std::vector<Wanted> take(SteadyTime now);

 private:
  const std::size_t per_second_;
  std::atomic<std::size_t> allowance_;
  std::mutex mutex_;
  SteadyTime renewed_at_;
  std::vector<Wanted> wanted_;
  std::set<adstxt::Source> recent_;
  std::deque<std::pair<SteadyTime, adstxt::Source>> by_age_;
};

}  // namespace crosstalk::crawler
