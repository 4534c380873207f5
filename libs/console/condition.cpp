#include "console/condition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "campaign/pacing.hpp"
#include "core/text.hpp"

namespace crosstalk::console {
namespace {

using budget::Reason;
using campaign::Campaign;
using campaign::Creative;

// The start of an obstacle's sentence, and what to say in its place.
using Rewording = std::pair<std::string_view, std::string_view>;

constexpr auto rewordings = std::to_array<Rewording>({
    {"Marked not runnable", "It is switched off in the campaign manager."},
    {"Bid window closed", "It is outside its dates."},
    {"No targeting", "It has no target. Give it one in the campaign manager."},
    {"No creatives attached", "It has no creative. Add one in the campaign manager."},
    {"Daypart is not active", "Its day parts leave out this hour."},
    {"Campaign total cost", "Its total budget is spent. Raise it to resume."},
    {"Campaign daily cost", "Today's budget is spent. It resumes tomorrow, or if you raise it."},
    {"Campaign hourly cost",
     "This hour's budget is spent. It resumes next hour, or if you raise it."},
    {"Creative total cost", "Its total budget is spent."},
    {"Creative daily cost", "Today's budget is spent."},
    {"Creative hourly cost", "This hour's budget is spent."},
    {"Spend is unknown", "Its spend is not known just now, so it may not bid. See the pipeline."},
});

std::string in_plain_words(const fleet::Obstacles& obstacles) {
  std::string text;
  for (const std::string& reason : obstacles.reasons) {
    const auto* found = std::ranges::find_if(
        rewordings, [&](const Rewording& each) { return reason.starts_with(each.first); });
    if (!text.empty()) text += ' ';
    text += found == rewordings.end() ? std::string_view{reason} : found->second;
    if (reason.starts_with("No creative may bid")) break;  // Each creative shows its own reason.
  }
  return text;
}

bool is_brief(const budget::Verdict& verdict) { return fleet::is_between_bursts({verdict}); }

budget::Standing without_bursts(budget::Standing standing) {
  if (is_brief(standing.campaign)) standing.campaign.reason = Reason::run;
  std::erase_if(standing.stopped_creatives,
                [](const auto& each) { return is_brief(each.verdict); });
  return standing;
}

std::string_view landing_reason(Reason reason) {
  if (reason == Reason::platform_cap_committed) {
    return "The platform's daily cap is billed or held for bids in flight, so it bids only when "
           "that leaves room.";
  }
  if (reason == Reason::awaiting_slice) {
    return "It shares the last of its budget with other regions, and bids when it gets a share.";
  }
  return "It is close to a limit, and bids only when the bids in flight leave room.";
}

Condition held_by(const fleet::Obstacles& obstacles) {
  constexpr std::array by_effect{State::running, State::paused, State::spent, State::parked};
  return {by_effect.at(static_cast<std::size_t>(obstacles.effect)), in_plain_words(obstacles)};
}

std::string describe_edit(const Creative& before, const Creative& after) {
  std::string text = describe_change(before.limits, after.limits);
  if (before.price != after.price) {
    text += fmt::format("Price changed from {} to {} CPM. ", before.price.cpm_text(),
                        after.price.cpm_text());
  }
  return text.empty() ? "" : fmt::format("Creative {}: {}", after.id, text);
}

}  // namespace

std::string_view name_of(State state) {
  constexpr std::array names{"running", "paced", "landing", "paused", "spent", "stopped", "parked"};
  return names.at(static_cast<std::size_t>(state));
}

Condition Conditions::of(const fleet::Situation& situation) {
  const auto& [campaign, standing, deleted, now] = situation;
  const budget::Standing calm = without_bursts(standing);
  if (const auto lasting = fleet::obstacles_to({campaign, calm, deleted, now});
      lasting.effect != fleet::Effect::none) {
    forget(campaign.id);
    if (deleted)
      return {State::stopped, "An operator stopped it. It stays so until it is started."};
    return held_by(lasting);
  }
  if (standing.campaign.reason != Reason::ahead_of_plan && calm != standing &&
      obstacles_to(situation).effect != fleet::Effect::none) {
    landings_[campaign.id] = {now, landing_reason(standing.campaign.reason)};
  }
  if (const auto found = landings_.find(campaign.id); found != landings_.end()) {
    if (now < found->second.held_at + calm_time) {
      return {State::landing, std::string{found->second.reason}};
    }
    landings_.erase(found);
  }
  if (paced_limit(campaign) == nullptr) return {State::running};
  return {State::paced, "It bids in short bursts, whenever it is behind its plan."};
}

Condition condition_of(const Creative& creative, const fleet::Situation& situation) {
  const budget::Standing calm = without_bursts(situation.standing);
  return held_by(
      fleet::obstacles_to(creative, {situation.campaign, calm, situation.deleted, situation.now}));
}

std::string describe_edit(const Campaign& before, const Campaign& after) {
  std::string text;
  for (const Creative& creative : after.creatives) {
    const auto earlier = std::ranges::find_if(before.creatives, [&](const Creative& each) {
      return each.id == creative.id && each.kind == creative.kind;
    });
    text += earlier == before.creatives.end() ? fmt::format("Creative {} added. ", creative.id)
                                              : describe_edit(*earlier, creative);
  }
  if (!text.empty()) return std::string{trim(text)};
  const bool is_described = before.limits != after.limits || before.pacing != after.pacing;
  return is_described || before == after ? "" : "Edited in the campaign manager.";
}

std::string describe_change(const Limits& before, const Limits& after) {
  std::string text;
  const auto compare = [&](std::string_view name, std::optional<Money> Limits::* limit) {
    const auto words = [](const auto& amount) { return amount ? in_words(*amount) : "none"; };
    if (before.*limit == after.*limit) return;
    text += fmt::format("{} budget changed from {} to {}. ", name, words(before.*limit),
                        words(after.*limit));
  };
  compare("Total", &Limits::total);
  compare("Daily", &Limits::daily);
  compare("Hourly", &Limits::hourly);
  return text;
}

std::string in_words(Money money) {
  const std::string text = money.text();
  return text.size() - text.find('.') == 2 ? text + '0' : text;
}

}  // namespace crosstalk::console
