#include "catalog.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::manager {
namespace {

constexpr Duration poll_period = 2s;

}  // namespace

Catalog::Catalog(Host& host, const Settings& settings, OnChange on_change)
    : on_change_{std::move(on_change)},
      failures_{host.metrics.counter("campaign_read_failures_total",
                                     "Failed attempts to read campaigns from MySQL.")},
      read_seconds_{host.metrics.gauge("campaign_read_seconds",
                                       "How long the last full read and compilation took.")},
      timer_{host.loop},
      reader_{settings.site},
      database_{host.loop, settings.database} {
  read();
}

void Catalog::refresh(Depth depth, Done done) {
  waiters_.push_back(std::move(done));
  depth_ = std::max(depth_, depth);
  if (!reading_) read();
}

void Catalog::read() {
  reading_ = true;
  timer_.cancel();
  const auto changed = std::make_shared<std::optional<fleet::Campaigns>>();
  database_.run(
      [this, changed, depth = std::exchange(depth_, Depth::glance)](mysql::Connection& connection) {
        *changed = reader_.read_changes(connection, depth);
      },
      [this, changed, waiters = std::exchange(waiters_, {}),
       began = read_clocks().steady](const auto& fault) {
        if (*changed) {
          loaded_ = true;
          on_change_(std::move(**changed));
          read_seconds_.Set(std::chrono::duration<double>{read_clocks().steady - began}.count());
        }
        finish(fault, waiters);
      });
}

void Catalog::finish(const mysql::Background::Fault& fault, const std::vector<Done>& waiters) {
  if (fault) {
    failures_.Increment();
    outage_.failed(*fault);
  } else {
    retry_.reset();
    outage_.recovered();
  }
  for (const Done& done : waiters) done(fault);
  reading_ = false;
  if (!waiters_.empty()) return read();
  timer_.after(fault ? retry_.next() : poll_period, [this] { read(); });
}

}  // namespace crosstalk::manager
