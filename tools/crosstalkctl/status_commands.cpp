// `status`, `campaigns` and `why`.
#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "replies.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

const std::vector<std::string> states{"running", "paused", "spent", "parked"};

// Such as "3 running, 1 paused".
std::string tally(const Json& counts, const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (counts.at(name) == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", text_of(counts, name), name);
  }
  return text.empty() ? "none" : text;
}

Json count_campaigns(const Json& overview) {
  Json counts;
  for (const std::string& state : states) {
    const auto has_it = [&](const Json& campaign) { return campaign.at("state") == state; };
    counts[state] = std::ranges::count_if(overview.at("campaigns"), has_it);
  }
  return counts;
}

Json count_bidders(const Json& status) {
  const Json& bidders = status.at("refreshList");
  const auto stopped = std::ranges::count_if(
      bidders, [](const Json& bidder) { return bidder.at("stopped") == true; });
  return {{"running", std::ssize(bidders) - stopped}, {"stopped", stopped}};
}

// A part that the manager cannot give is null, and the rest is still shown.
Exit status(Context& context) {
  const std::vector<std::string> problems = problems_in(context.get("/status"));
  Json json{{"problems", problems}};
  std::string text = problems.empty() ? "Manager    OK\n" : "Manager    DEGRADED\n";
  for (const std::string& problem : problems)
    text += fmt::format("{:11}{}\n", "", printable(problem));

  const auto add = [&](const char* heading, const char* member, const char* type, auto digest,
                       auto words) {
    Json reply = context.ask({{"type", type}});
    const bool known = reply.at("error") == false;
    json[member] = known ? digest(reply) : Json{};
    text += fmt::format("{:11}{}\n", heading, known ? printable(words(json[member])) : "unknown");
    return reply;
  };
  add("Bidders", "bidders", "GetStatus#", count_bidders,
      [](const Json& counts) { return tally(counts, {"running", "stopped"}); });
  const Json overview = add("Campaigns", "campaigns", "GetOverview#", count_campaigns,
                            [](const Json& counts) { return tally(counts, states); });
  const Json values = add("Spend", "spend", "GetValues#", results_of, [](const Json& spend) {
    return fmt::format("{} this hour, {} today, {} in all", text_of(spend, "hourly_value"),
                       text_of(spend, "daily_value"), text_of(spend, "total_value"));
  });
  if (is_above_zero(values, "in_flight") || is_above_zero(values, "margin")) {
    text += fmt::format("{:11}{} in flight, and a margin of {}\n", "", text_of(values, "in_flight"),
                        text_of(values, "margin"));
  }
  Json& missing = json["missing"] = Json::object();
  for (const Json& campaign : overview.value("campaigns", Json::array())) {
    if (!is_above_zero(campaign, "missing")) continue;
    missing[text_of(campaign, "id")] = campaign.at("missing");
    text += fmt::format(
        "Attention  Campaign {0} holds {1} for win notices that seem to be lost. If they were "
        "never billed: crosstalkctl release {0}\n",
        printable(text_of(campaign, "id")), text_of(campaign, "missing"));
  }
  const bool is_well = problems.empty() && missing.empty();
  json["ok"] = is_well;
  context.print(json, text);
  return is_well ? Exit::ok : Exit::attention;
}

Exit campaigns(Context& context) {
  Json reply = results_of(context.call({{"type", "GetOverview#"}}));
  if (context.has("--state")) {
    std::erase_if(
        reply.at("campaigns").get_ref<Json::array_t&>(),
        [state = context.text("--state")](const Json& each) { return each.at("state") != state; });
  }
  TextTable table{{"ID", "NAME", "STATE", "TODAY", "DAILY LIMIT", "SPENT", "BUDGET", "REASON"}};
  for (const Json& each : reply.at("campaigns")) {
    table.add({text_of(each, "id"), text_of(each, "name"), text_of(each, "state"),
               text_or(each, "daily_value", "unknown"), text_or(each, "budget_limit_daily", "none"),
               text_or(each, "total_value", "unknown"), text_or(each, "total_budget", "none"),
               each.at("state") == "running" ? "" : text_of(each, "reason")});
  }
  context.print(reply, table.text() + remark_of(reply));
  return Exit::ok;
}

std::string table_of(const Json& rows, const TextTable::Row& headings,
                     const std::vector<std::string>& members) {
  TextTable table{headings};
  for (const Json& row : rows) {
    TextTable::Row cells;
    for (const std::string& member : members) cells.push_back(text_of(row, member));
    table.add(cells);
  }
  return rows.empty() ? "" : '\n' + table.text();
}

Exit why(Context& context) {
  const Json reply = results_of(context.call(request_about(context, "GetReason#")));
  if (!reply.contains("creatives")) {
    throw Stop{Exit::failed, fmt::format("No such campaign in the manager's region: {}",
                                         text_of(reply, "campaign"))};
  }
  context.print(
      reply,
      printable(text_of(reply, "reason")) + '\n' + remark_of(reply) + forecast_of(reply) +
          table_of(reply.at("creatives"), {"CREATIVE", "TYPE", "REASON"},
                   {"id", "adtype", "reason"}) +
          table_of(reply.at("nobids"), {"NO-BIDS", "CREATIVE", "EXCHANGE", "BIDDERS' REASON"},
                   {"count", "creative", "exchange", "reason"}));
  // The message is about the bidders: there are none, or all are stopped.
  const bool bids = reply.at("reason") == "Runnable" && !reply.contains("message");
  return bids ? Exit::ok : Exit::attention;
}

}  // namespace

Commands status_commands() {
  return {
      {"status", "Say whether all is well, and sum up bidders, campaigns and spend", {}, status},
      {"campaigns",
       "List the campaigns, with their state, spend and limits",
       {{"--state", "Only those in this state", Option::value, false, states}},
       campaigns},
      {"why",
       "Say why a campaign is bidding, or is not",
       {campaign_option, {"--creative", "Only this creative"}, adtype_option},
       why},
  };
}

}  // namespace crosstalk::ctl
