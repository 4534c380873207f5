// `weights`, `bidders`, `stop` and `start`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <thread>

#include "commands.hpp"
#include "core/text.hpp"
#include "replies.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

Json outcome_of(Context& context, const Json& started) {
  const auto deadline = std::chrono::steady_clock::now() + context.timeout();
  while (std::chrono::steady_clock::now() < deadline) {
    Json reply = context.ask({{"type", "Future#"}, {"asyncid", started.at("asyncid")}});
    if (!reply.value("pending", false)) return reply;
    std::this_thread::sleep_for(20ms);
  }
  throw Stop{Exit::unreachable, "The bidders have not answered in time."};
}

Exit weights(Context& context) {
  const bool changes = context.has("WEIGHT") || context.has("--clear");
  if (context.has("WEIGHT") && context.has("--clear")) {
    throw Stop{Exit::usage, "Give weights or --clear, not both."};
  }
  Json request = request_about(context, changes ? "SetWeights#" : "GetWeights#");
  if (changes) request["weights"] = fmt::format("{}", fmt::join(context.list("WEIGHT"), ","));
  const Json started = context.call(request);
  const Json outcome = outcome_of(context, started);
  const Json current = changes ? context.call(request_about(context, "GetWeights#")) : started;

  Json result{{"campaign", current.at("campaign")},
              {"weights", Json::object()},
              {"results", outcome.value("results", Json::array())}};
  TextTable table{{"CREATIVE", "WEIGHT"}};
  const std::string listed = text_of(current, "weights");
  for (const std::string_view item : split(listed, ',')) {
    const std::vector<std::string_view> parts = split(item, '=');
    if (parts.size() != 2) continue;
    table.add({parts.begin(), parts.end()});
    result["weights"][std::string{parts[0]}] = parse_number(parts[1]).value_or(0);
  }
  std::string text = listed.empty() ? "No weights are set.\n" : table.text();
  for (const Json& each : result.at("results")) {
    if (each.at("error") == false) continue;
    text += printable(text_of(each, "bidder") + ": " + text_of(each, "message")) + '\n';
  }
  context.print(result, text + remark_of(started));
  return outcome.at("error") == false ? Exit::ok : Exit::attention;
}

std::string state_of(const Json& bidder) {
  const bool ordered = bidder.at("stopped_by_operator") == true;
  if (bidder.at("stopped") == true) return ordered ? "stopped by order" : "stopped";
  return ordered ? "stopping" : "running";
}

Exit bidders(Context& context) {
  Json list = context.call({{"type", "GetStatus#"}}).at("refreshList");
  const Json reply = context.call({{"type", "GetBiddersStatus#"}});
  std::map<std::string, Json> records;
  for (const Json& record : reply.at("entries")) records[text_of(record, "bidder")] = record;

  TextTable table{{"BIDDER", "STATE", "CAMPAIGNS", "UNCONFIRMED", "QPS", "BIDS", "WINS"}};
  for (Json& bidder : list) {
    const Json& record = bidder["status"] = records[text_of(bidder, "bidder")];
    table.add({text_of(bidder, "bidder"), state_of(bidder),
               std::to_string(bidder.at("campaigns").size()), std::to_string(unconfirmed(bidder)),
               text_or(record, "qps", "-"), text_or(record, "bid", "-"),
               text_or(record, "win", "-")});
  }
  context.print({{"bidders", list}}, list.empty() ? "No bidder is connected.\n" : table.text());
  return Exit::ok;
}

Exit order(const char* type, Context& context) {
  if (context.has("BIDDER") == context.has("--all")) {
    throw Stop{Exit::usage, "Name one bidder, or give --all."};
  }
  const Json reply = context.ask({{"type", type}, {"bidder", context.text("BIDDER")}});
  if (!reply.contains("refreshList")) throw Stop{Exit::failed, text_of(reply, "message")};
  const Json& list = reply.at("refreshList");
  TextTable table{{"BIDDER", "STATE"}};
  for (const Json& each : list) table.add({text_of(each, "bidder"), text_of(each, "message")});
  Json result{{"bidders", list}};
  if (reply.contains("message")) result["message"] = reply.at("message");
  const char* none = "No bidder is connected. The order holds for those that come.\n";
  context.print(result, (list.empty() ? none : table.text()) + remark_of(reply));
  return reply.at("error") == false ? Exit::ok : Exit::attention;
}

}  // namespace

Commands bidder_commands() {
  const std::vector<Option> which{
      {"BIDDER", "Its name, as `bidders` gives it"},
      {"--all", "Every bidder, and those that come later", Option::flag}};
  return {
      {"weights",
       "Show or change how a campaign's creatives rotate",
       {campaign_option,
        {"WEIGHT", "CREATIVE=NUMBER for each creative, such as 12=70 13=30", Option::list},
        {"--clear", "End the rotation", Option::flag}},
       weights},
      {"bidders", "List the bidders", {}, bidders},
      {"stop", "Stop bidders until `start`, whatever restarts", which,
       std::bind_front(order, "StopBidder#")},
      {"start", "Let stopped bidders bid again", which, std::bind_front(order, "StartBidder#")},
  };
}

}  // namespace crosstalk::ctl
