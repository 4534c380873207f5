#include "opening/plan.hpp"

#include <algorithm>

namespace crosstalk::opening {
namespace {

using elastic::total_of;

constexpr Duration clock_skew_max = 5min;

// The most that may be booked to a campaign.
using Ceiling = std::function<Money(const std::string& campaign)>;

// The campaign's own sum decides how much is lacking, since the two sides may file a win under
// different creatives.
Sums lacking(const Sums& had, const Sums& held, const Ceiling& ceiling) {
  Sums found;
  for (const auto& [campaign, gaps] : had - held) {
    Money rest = std::min(total_of(gaps), ceiling(campaign));
    for (auto gap = gaps.rbegin(); gap != gaps.rend(); ++gap) {  // Named creatives come first.
      const Money share = std::min(gap->second, rest);
      if (share <= Money{}) continue;
      found[campaign][gap->first] = share;
      rest = rest - share;
    }
  }
  return found;
}

Sums beyond_rounding(const Sums& had, const Sums& held) {
  return lacking(had, held, [&](const std::string& campaign) {
    const Money gap = total_of(had, campaign) - total_of(held, campaign);
    return gap > elastic::rounding_of(total_of(had, campaign)) ? gap : Money{};
  });
}

void append(std::vector<wins::Line>& lines, const Sums& sums, WallTime hour) {
  for (const auto& [campaign, creatives] : sums) {
    for (const auto& [creative, amount] : creatives) {
      lines.push_back({{campaign, creative.id, creative.type, std::string{exchange_name}, hour},
                       {.spend = amount}});
    }
  }
}

}  // namespace

WallTime first_whole_hour(WallTime counted_since) {
  return std::chrono::ceil<std::chrono::hours>(counted_since + clock_skew_max);
}

std::vector<wins::Line> plan(const IndexHistory& history, const Ledger& ledger,
                             const Sums& refundable) {
  const WallTime day = history.now.day;
  const WallTime hour = history.now.hour;
  const WallTime seam = history.seam;
  std::vector<wins::Line> lines;

  // What the index has beyond the ledger since the seam are repeats, and no reason to book more.
  const WallTime seam_or_day = std::min(seam, day);
  const Sums counted = ledger(Regions::own, seam_or_day, day);
  const Sums held = ledger(history.of_all_regions ? Regions::all : Regions::own, {}, day) -
                    counted + greater_of(counted, history.earlier_days_since_seam);
  append(lines, beyond_rounding(history.earlier_days, held), seam_or_day - 1h);

  if (history.of_all_regions && !refundable.empty()) {
    const Sums own = ledger(Regions::own, {}, day);
    const Sums twice = lacking(held, history.earlier_days, [&](const std::string& campaign) {
      return std::min(total_of(own, campaign), total_of(refundable, campaign));
    });
    append(lines, Sums{} - twice, seam_or_day - 1h);
  }

  if (const WallTime until = std::min(seam, hour); until > day) {
    append(lines, beyond_rounding(history.earlier_hours, ledger(Regions::own, day, until)),
           until - 1h);
  }
  if (seam > hour) {
    append(lines, beyond_rounding(history.hour, ledger(Regions::own, hour, seam)), hour);
  }
  return lines;
}

std::vector<wins::Line> plan(const elastic::Reading& statement, WallTime as_of,
                             const Ledger& ledger) {
  const WallTime day = statement.periods.day;
  const WallTime hour = statement.periods.hour;
  const WallTime until = std::chrono::ceil<std::chrono::hours>(as_of);
  const Sums held = ledger(Regions::all, {}, until);
  std::vector<wins::Line> lines;
  Sums booked;
  const auto top_up = [&](const Sums& had, const Sums& held_then, WallTime date) {
    // The total is the ceiling, or the same file would add its day's spend again tomorrow.
    const Sums more = lacking(had, held_then + booked, [&](const std::string& campaign) {
      return total_of(statement.total, campaign) - total_of(held, campaign) -
             total_of(booked, campaign);
    });
    append(lines, more, date);
    booked = std::move(booked) + more;
  };
  top_up(statement.hour, ledger(Regions::all, hour, until), hour);
  top_up(statement.day, ledger(Regions::all, day, until), std::max(day, hour - 1h));
  top_up(statement.total, held, day - 1h);
  return lines;
}

}  // namespace crosstalk::opening
