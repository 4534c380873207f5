#include "group_watch.hpp"

#include "api/parse.hpp"
#include "daemon_client/daemon_client.hpp"

namespace crosstalk::manager {
namespace {

using console::State;

constexpr Duration patience = 5s;
constexpr std::int64_t groups_per_second_max = 1000;

Money amount_of(const api::Json& account, const std::string& member) {
  return Money::parse(api::text_of(account, member)).value_or(Money{});
}

}  // namespace

GroupWatch::GroupWatch(Host& host, const Settings& settings, Viewers& viewers)
    : loop_{host.loop},
      board_{host.loop, viewers, "groups"},
      controller_{for_daemon(settings.tls, {.url = settings.controller_url,
                                            .finds_leader = true,
                                            .timeout = patience,
                                            .password = host.access.password})},
      errand_{host.loop} {}

void GroupWatch::survey(SteadyTime now) {
  if (errand_.is_under_way() || !unapplied_.empty() || now < due_at_) return;
  errand_.run([this] { return read(); },
              [this, now](Reading reading) {
                failure_ = std::move(reading.failure);
                for (const std::string& id : reading.gone) board_.remove(id);
                unapplied_ = std::move(reading.accounts);
                due_at_ = now + std::ssize(unapplied_) / groups_per_second_max * 1s;
                apply_some();
              });
}

GroupWatch::Reading GroupWatch::read() try {
  const auto [status, body] = controller_.get("/budget");
  const api::Json listed = api::parse(body).value_or(nullptr);
  // A controller without a ledger has no such route.
  if (status == 404) return {};
  if (!listed.is_array())
    return {.failure = "budget-controller: " + api::text_of(listed, "message")};

  const WallTime now = read_clocks().wall;
  auto earlier = std::exchange(full_at_, {});
  Reading reading;
  for (const api::Json& each : listed) {
    const std::string id = api::text_of(each, "adGroupId");
    const Money budget = amount_of(each, "dailyBudget");
    const Money price = amount_of(each, "itemPrice");
    const Money actual = amount_of(each, "actualSpend");
    const Money in_flight = amount_of(each, "inFlightSpend");
    WallTime& full_at = full_at_[id];
    if (const auto known = earlier.extract(id)) full_at = known.mapped();
    if (actual + in_flight + price > budget) full_at = now;
    // Room for a tenth of the budget is no landing, but a new day or a higher budget.
    const bool is_landing = now - full_at < console::Conditions::calm_time &&
                            (budget - actual - in_flight - price).nanos() < budget.nanos() / 10;
    console::Condition condition{State::running};
    if (actual >= budget) {
      condition = {State::paused,
                   "Today's budget is spent. It resumes tomorrow, or if you raise it."};
    } else if (is_landing) {
      condition = {State::landing,
                   "The rest of today's budget is reserved, so the gate admits an ad only when a "
                   "reservation expires."};
    }
    reading.accounts.push_back(
        {id,
         {.name = api::text_of(each, "adGroupName"),
          .condition = std::move(condition),
          .limits = {.daily = budget},
          .tuning = "Price of an impression set to " + console::in_words(price) + '.'},
         {.spend = {.total = actual, .daily = actual}, .forecast = {.in_flight = in_flight}}});
  }
  for (const auto& [id, time] : earlier) reading.gone.push_back(id);
  return reading;
} catch (const std::exception& failure) {
  return {.failure = failure.what()};
}

void GroupWatch::apply_some() {
  const WallTime now = read_clocks().wall;
  for (std::size_t taken = 0; taken < rows_per_turn && !unapplied_.empty(); ++taken) {
    auto& [id, description, outlay] = unapplied_.back();
    board_.describe(id, std::move(description), now);
    board_.measure(id, outlay, now);
    unapplied_.pop_back();
  }
  board_.publish();
  if (!unapplied_.empty()) return loop_.post([this] { apply_some(); });
  if (failure_.empty()) board_.set_filled();
}

}  // namespace crosstalk::manager
