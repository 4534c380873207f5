#include "crawler/demand.hpp"

namespace crosstalk::crawler {
namespace {

constexpr Duration memory = 1min;  // Longer than most visits take.
constexpr std::size_t url_size_max = 2048;

}  // namespace

bool Demand::want(const adstxt::Source& source, std::string_view url) {
  if (allowance_ == 0 || url.size() > url_size_max) return false;
  const std::lock_guard lock{mutex_};
  if (allowance_ == 0) return false;
  if (!recent_.insert(source).second) return true;
  --allowance_;
  wanted_.push_back({source, std::string{url}});
  return true;
}

std::vector<Demand::Wanted> Demand::take(SteadyTime now) {
  const std::lock_guard lock{mutex_};
  for (; !by_age_.empty() && now - by_age_.front().first > memory; by_age_.pop_front()) {
    recent_.erase(by_age_.front().second);
  }
  for (const Wanted& each : wanted_) by_age_.emplace_back(now, each.source);
  if (now - renewed_at_ >= 1s) {
    renewed_at_ = now;
    allowance_ = per_second_;
  }
  return std::exchange(wanted_, {});
}

}  // namespace crosstalk::crawler
