#include "reports/plan.hpp"

#include <algorithm>

#include "core/utc.hpp"

namespace crosstalk::reports {
namespace {

using std::chrono::days;
using utc::month_start;

WallTime nearest_day(WallTime time) { return std::chrono::round<days>(time); }
WallTime nearest_month(WallTime time) { return month_start(time + days{15}); }

class Planner {
 public:
  Planner(const Query& query, const Stretch& ledger) : query_{query}, ledger_{ledger} {}

  std::vector<Piece> pieces() && {
    const Zone& zone = query_.zone;
    const Stretch asked{
        query_.first_day ? std::max(zone.start_of(*query_.first_day), ledger_.from) : ledger_.from,
        query_.last_day ? std::min(zone.start_of(*query_.last_day + 1), ledger_.to) : ledger_.to};
    if (asked.from >= asked.to) return {};
    if (query_.period == Period::whole) {
      add_whole(asked);
    } else {
      for (Day day = zone.day_of(asked.from); zone.start_of(day) < asked.to; ++day) {
        day_start_ = zone.start_of(day);
        add_hours({day_start_, zone.start_of(day + 1)});
      }
    }
    return std::move(pieces_);
  }

 private:
  void add_whole(Stretch asked) {
    if (asked == ledger_ && query_.needs_campaigns() && !query_.exchange.is_used()) {
      return add(Source::total, asked);
    }
    // There are no rows beyond the ledger's ends, so these may as well be whole months.
    if (asked.from == ledger_.from) asked.from = month_start(asked.from);
    if (asked.to == ledger_.to) asked.to = month_start(month_start(asked.to - 1h) + days{31});
    add_hours(asked);
  }

  void add_hours(const Stretch& hours) {
    if (!query_.needs_campaigns()) return add(Source::by_exchange, hours);
    if (query_.period == Period::hour) return add(Source::hourly, hours);
    const Stretch whole_days = add_edges(Source::hourly, hours, nearest_day);
    add(Source::monthly, add_edges(Source::daily, whole_days, nearest_month));
  }

  // Adds what sets `exact` apart from the nearest stretch of coarser periods, and gives that. If
  // the edges would be no shorter, it adds all of `exact` and gives an empty stretch.
  Stretch add_edges(Source fine, const Stretch& exact, WallTime (*nearest)(WallTime)) {
    const Stretch coarse{nearest(exact.from), nearest(exact.to)};
    if (abs(coarse.from - exact.from) + abs(coarse.to - exact.to) >= exact.to - exact.from) {
      add(fine, exact);
      return {};
    }
    add(fine, {exact.from, coarse.from});
    add(fine, {coarse.to, exact.to});
    return coarse;
  }

  // A stretch that runs backwards is taken away.
  void add(Source source, const Stretch& stretch) {
    const auto [from, to] = std::minmax(stretch.from, stretch.to);
    if (from != to)
      pieces_.push_back({source, {from, to}, from == stretch.from ? 1 : -1, day_start_});
  }

  const Query& query_;
  Stretch ledger_;
  WallTime day_start_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> plan(const Query& query, const Stretch& ledger) {
  return Planner{query, ledger}.pieces();
}

}  // namespace crosstalk::reports
