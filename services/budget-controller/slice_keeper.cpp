#include "slice_keeper.hpp"

#include "notebook/notebook.hpp"

namespace crosstalk::controller {
namespace {

constexpr Duration round_period = 250ms;

// Parts of the time after which others free a region's slices.
constexpr int check_ins_per_timeout = 12;
constexpr int check_ins_missed_max = 4;

void log_freed(const std::vector<std::string>& regions) {
  for (const std::string& region : regions) {
    log::warn(
        "Region {} has been silent for budget.region_timeout_ms, so its slices of shared limits "
        "are freed. What it spent without storing it is not known.",
        region);
  }
}

}  // namespace

SliceKeeper::SliceKeeper(Host& host, const Settings& settings, Task on_change, Task on_lapse)
    : settings_{settings},
      on_change_{std::move(on_change)},
      on_lapse_{std::move(on_lapse)},
      ticker_{host.loop},
      database_{host.loop, settings.login} {
  ticker_.every(round_period, [this] { tick(); });
}

void SliceKeeper::start_over(std::optional<election::Fence> fence) {
  fence_ = std::move(fence);
  is_ready_ = false;
  connected_since_ = read_clocks().steady;
  forget();
  if (fence_) write({}, false);
}

void SliceKeeper::forget() {
  slices_ = budget::Slices{settings_.region};
  revision_ = 0;
  checked_in_at_.reset();
  ++generation_;
}

Duration SliceKeeper::check_in_period() const {
  return settings_.region_timeout / check_ins_per_timeout;
}

bool SliceKeeper::is_older(int check_ins, SteadyTime now) const {
  return !checked_in_at_ || now >= *checked_in_at_ + check_ins * check_in_period();
}

void SliceKeeper::tick() {
  if (!fence_) return;
  const SteadyTime now = read_clocks().steady;
  if (checked_in_at_ && is_older(check_ins_missed_max, now)) {
    forget();
    connected_since_ = now;
    on_lapse_();
  }
  if ((is_older(1, now) || slices_.is_needed()) && database_.pending() == 0) write({}, true);
}

void SliceKeeper::write(std::vector<budget::Slice> proposals, bool proposes_next) {
  const SteadyTime now = read_clocks().steady;
  const bool checks_in = is_older(1, now);
  // After the database's own outage all regions look dead, until they have had time to check in.
  const auto timeout = now >= connected_since_ + check_in_period()
                           ? std::optional{settings_.region_timeout}
                           : std::nullopt;
  const auto news = std::make_shared<notebook::SliceNews>();
  database_.run(
      [news, proposals = std::move(proposals), revision = revision_, fence = fence_.value(),
       checks_in, timeout, is_prepared = is_ready_](mysql::Connection& connection) {
        if (!is_prepared) notebook::prepare(connection);
        if (checks_in) log_freed(notebook::check_in(connection, fence, timeout));
        if (!proposals.empty()) notebook::write_slices(connection, fence, proposals, revision);
        *news = notebook::read_slices(connection, revision);
      },
      [this, news, proposes_next, checks_in, now,
       generation = generation_](const mysql::Background::Fault& fault) {
        if (fault) {
          connected_since_ = read_clocks().steady;
          return fault_.failed(*fault);
        }
        fault_.recovered();
        if (generation != generation_) return;
        is_ready_ = true;
        if (checks_in) checked_in_at_ = now;
        revision_ = news->revision;
        for (const budget::Slice& slice : news->slices) slices_.note_stored(slice);
        std::vector<budget::Slice> next =
            proposes_next ? slices_.propose() : std::vector<budget::Slice>{};
        on_change_();  // Before lower slices are stored, which frees them for other regions.
        if (!next.empty()) write(std::move(next), false);
      });
}

}  // namespace crosstalk::controller
