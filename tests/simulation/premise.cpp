#include "simulation/premise.hpp"

#include <array>

#include "fakes/campaigns.hpp"
#include "simulation/platform/platform.hpp"

namespace crosstalk::sim {
namespace {

using budget::Span;
using fleet::banner;

constexpr WallTime some_midnight = std::chrono::sys_days{std::chrono::year{2027} / 3 / 1};

std::vector<campaign::Creative> draw_creatives(bool may_have_deals) {
  switch (between(0, may_have_deals ? 4 : 3)) {
    case 2:
      return {banner("7", "3"), banner("8", "4")};
    case 3:
      return {banner("7", "2"), fleet::video("7", "4")};
    case 4:
      return {fleet::with_deals(banner("7", "3")), banner("8", "2")};
    default:
      return {banner("7", "3")};
  }
}

}  // namespace

Premise Premise::draw() {
  Premise drawn;
  drawn.faults_last = chance(0.02) ? spread(15s, 90s) : spread(5s, 15s);
  drawn.zone_offset = chance(0.25) ? -5h : 0h;
  drawn.start = some_midnight - drawn.zone_offset -
                (chance(0.5) ? between(3s, drawn.faults_last) : spread(20s, 24h));

  const auto one_or_two = [](double share) { return chance(share) ? 2 : 1; };
  drawn.controllers = one_or_two(0.4);
  drawn.managers = one_or_two(0.4);
  drawn.consumers = one_or_two(0.3);
  drawn.bidders = one_or_two(0.4);
  drawn.partitions = one_or_two(0.5);
  drawn.lacks_room = chance(0.1);
  drawn.predicts = chance(0.4);
  drawn.has_aggregator = drawn.predicts && chance(0.7);

  drawn.auction_period = spread(50ms, 400ms);
  drawn.notice_delay_max = spread(20ms, 3s);
  drawn.campaigns = {fleet::runnable("1", {banner("7", "2")})};  // It has no limit.
  for (int id = 2, last = 1 + one_or_two(0.4); id <= last; ++id) {
    campaign::Campaign& campaign =
        drawn.campaigns.emplace_back(fleet::runnable(std::to_string(id), draw_creatives(id == 2)));
    if (chance(0.1)) campaign.pacing = Pacing::even;
    constexpr std::array spans{Span::total, Span::day, Span::hour};
    const std::int64_t impressions =
        1 + spread(200ms, drawn.faults_last / 3) / drawn.auction_period;
    drawn.limits.push_back({campaign.id, chance(0.25) ? "7" : "", any_of(spans),
                            Money::from_nanos(impressions * fleet::cpm("2").nanos())});
  }
  return drawn;
}

WallTime Premise::start_of(Span span, WallTime time) const {
  if (span == Span::total) return {};
  if (span == Span::hour) return std::chrono::floor<std::chrono::hours>(time);
  return std::chrono::floor<std::chrono::days>(time + zone_offset) - zone_offset;
}

}  // namespace crosstalk::sim
