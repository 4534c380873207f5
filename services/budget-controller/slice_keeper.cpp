#include "slice_keeper.hpp"

#include "notebook/notebook.hpp"

namespace crosstalk::controller {
namespace {

constexpr Duration round_period = 250ms;

}  // namespace

SliceKeeper::SliceKeeper(Host& host, const Settings& settings, Task on_change)
    : settings_{settings},
      on_change_{std::move(on_change)},
      ticker_{host.loop},
      database_{host.loop, settings.login} {
  ticker_.every(round_period, [this] {
    if (has_book_ && (!is_ready_ || slices_.is_needed()) && database_.pending() == 0)
      write({}, true);
  });
}

void SliceKeeper::start_over(bool has_book) {
  has_book_ = has_book;
  slices_ = budget::Slices{settings_.region};
  revision_ = 0;
  is_ready_ = false;
  ++generation_;
  if (has_book) write({}, false);
}

void SliceKeeper::write(std::vector<budget::Slice> proposals, bool proposes_next) {
  const auto news = std::make_shared<notebook::SliceNews>();
  database_.run(
      [news, proposals = std::move(proposals), revision = revision_,
       is_prepared = is_ready_](mysql::Connection& connection) {
        if (!is_prepared) notebook::prepare(connection);
        if (!proposals.empty()) notebook::write_slices(connection, proposals, revision);
        *news = notebook::read_slices(connection, revision);
      },
      [this, news, proposes_next, generation = generation_](const mysql::Background::Fault& fault) {
        if (fault) return fault_.failed(*fault);
        fault_.recovered();
        if (generation != generation_) return;
        is_ready_ = true;
        revision_ = news->revision;
        for (const budget::Slice& slice : news->slices) slices_.note_stored(slice);
        std::vector<budget::Slice> next =
            proposes_next ? slices_.propose() : std::vector<budget::Slice>{};
        on_change_();  // Before lower slices are stored, which frees them for other regions.
        if (!next.empty()) write(std::move(next), false);
      });
}

}  // namespace crosstalk::controller
