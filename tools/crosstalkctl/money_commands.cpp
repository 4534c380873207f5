// `budget`, `price`, `pacing` and `release`. Amounts go to the manager as the text that was typed.
#include <fmt/format.h>

#include "commands.hpp"
#include "core/terms.hpp"
#include "core/text.hpp"
#include "replies.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

struct Period {
  std::string name;
  std::string limit_member;
};

const std::vector<Period> periods{
    {"total", "total_budget"}, {"daily", "budget_limit_daily"}, {"hourly", "budget_limit_hourly"}};

void change_budget(Context& context) {
  Json limits = Json::object();
  for (const Period& period : periods) {
    if (!context.has("--" + period.name)) continue;
    const std::string amount = context.text("--" + period.name);
    limits[period.name] = equal_ignoring_case(trim(amount), "none") ? Json{} : Json(amount);
  }
  if (limits.empty()) return;
  limits.update(request_about(context, "SetBudget#"));
  context.call(limits);
}

Exit budget(Context& context) {
  change_budget(context);
  Json result = results_of(context.call(request_about(context, "GetBudget#")));
  // A change that was made must not look like a failure because spend is unknown.
  result.update(results_of(context.ask(request_about(context, "GetValues#"))));

  TextTable table{{"PERIOD", "LIMIT", "SPENT", "LEFT"}};
  for (const auto& [name, limit_member] : periods) {
    const auto limit = Money::parse(text_of(result, limit_member));
    const auto spent = Money::parse(text_of(result, name + "_value"));
    table.add({name, limit ? limit->text() : "none", spent ? spent->text() : "unknown",
               limit && spent ? (*limit - *spent).text() : "-"});
  }
  context.print(result, table.text() + forecast_of(result) + remark_of(result));
  return Exit::ok;
}

Exit price(Context& context) {
  if (context.has("CPM")) {
    Json change = request_about(context, "SetPrice#");
    change["price"] = context.text("CPM");
    if (context.has("--deal")) change["deal"] = context.text("--deal");
    context.call(change);
  } else if (context.has("--deal")) {
    throw Stop{Exit::usage, "--deal needs the new CPM. Without either, every price is shown."};
  }
  const Json result = results_of(context.call(request_about(context, "GetPrice#")));
  TextTable table{{"FOR", "CPM"}};
  table.add({"open auction", text_of(result, "price")});
  for (const Json& deal : result.value("deals", Json::array())) {
    table.add({"deal " + text_of(deal, "id"), text_of(deal, "price")});
  }
  context.print(result, table.text());
  return Exit::ok;
}

Exit pacing(Context& context) {
  Json request = request_about(context, context.has("PACING") ? "SetPacing#" : "GetPacing#");
  if (context.has("PACING")) request["pacing"] = context.text("PACING");
  const Json result = results_of(context.call(request));
  const std::string effect = text_of(result, "effect");
  context.print(
      result, printable(text_of(result, "pacing") + (effect.empty() ? "" : ": " + effect)) + '\n' +
                  remark_of(result));
  return Exit::ok;
}

Exit release(Context& context) {
  const Json result = results_of(context.call(request_about(context, "ReleaseMissing#")));
  context.print(result, is_above_zero(result, "released")
                            ? fmt::format("Released {}.\n", text_of(result, "released"))
                            : "Nothing was missing.\n");
  return Exit::ok;
}

}  // namespace

Commands money_commands() {
  return {
      {"budget",
       "Show a campaign's or a creative's limits and spend, or change the limits named",
       {campaign_option,
        {"--creative", "This creative's budget, not the campaign's"},
        adtype_option,
        {"--total", "The new total limit, in currency"},
        {"--daily", "The new daily limit, or none"},
        {"--hourly", "The new hourly limit, or none"}},
       budget},
      {"price",
       "Show or change a creative's bid",
       {campaign_option,
        {"CREATIVE", "The banner or video", Option::value, true},
        {"CPM", "The new price per thousand impressions"},
        {"--deal", "Change this deal's price, not the open auction's"},
        adtype_option},
       price},
      {"pacing",
       "Show or change how a campaign spreads its budget over time",
       {campaign_option,
        {"PACING",
         "As fast as it can, evenly, or in step with traffic",
         Option::value,
         false,
         {pacing_names.begin(), pacing_names.end()}}},
       pacing},
      {"release",
       "Let a campaign spend what is held for win notices that never came",
       {campaign_option},
       release},
  };
}

}  // namespace crosstalk::ctl
