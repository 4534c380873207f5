#include <algorithm>

#include "call.hpp"
#include "commands.hpp"
#include "core/text.hpp"

namespace crosstalk::manager {
namespace {

constexpr std::size_t instruction_size_max = 1024;
constexpr std::size_t list_name_size_max = 255;
constexpr std::size_t lists_max = 1000;

// Empty for all.
std::string bidder_named(const Call& call) {
  const std::string name = call.request.text("bidder");
  return name == "*" ? "" : name;
}

bool is_meant(const std::string& bidder, const std::string& named) {
  return named.empty() || bidder == named;
}

void require_leading(const Parts& parts) {
  if (parts.steering.fleet() == nullptr)
    throw api::Failure{"This manager does not hold the store's lease, so it knows no bidders"};
}

void get_status(ApiRoute& api, const Parts& parts, const CallPtr& asked) {
  require_leading(parts);
  const std::string name = bidder_named(*asked);
  if (!name.empty() && !parts.bidders().contains(name))
    throw api::Failure{"Missing info for: " + name};
  const CallPtr call = api.defer_if_asked(asked);
  call->reply["refreshList"] = describe_bidders(parts, name);
  call->succeed();
}

void get_bidders_status(const Parts& parts, const CallPtr& call) {
  require_leading(parts);
  api::Json& entries = call->reply["entries"] = api::Json::array();
  for (const auto& [name, bidder] : parts.bidders()) {
    api::Json entry =
        bidder.status_json().empty() ? api::Json{} : api::Json::parse(bidder.status_json());
    entry["bidder"] = name;
    entries.push_back(std::move(entry));
  }
  call->succeed();
}

void report_stops(const Parts& parts, const CallPtr& call, const std::string& named, bool stop) {
  bool all_obeyed = parts.steering.fleet() != nullptr;
  api::Json& list = call->reply["refreshList"] = api::Json::array();
  for (const auto& [name, bidder] : parts.bidders()) {
    if (!is_meant(name, named)) continue;
    const bool obeyed = bidder.running() == !stop;
    all_obeyed &= obeyed;
    list.push_back({{"bidder", name},
                    {"stopped", bidder.running() == false},
                    {"message", !obeyed ? "Timed out"
                                : stop  ? "stopped"
                                        : "running"}});
  }
  all_obeyed ? call->succeed()
             : call->fail("Timed out. The order stands, and is repeated until every bidder obeys.");
}

void set_stopped(const Parts& parts, bool stop, const CallPtr& call) {
  parts.require_orders();
  const std::string named = bidder_named(*call);
  const bool was_stopped = parts.orders.is_stopped(named);
  // A misspelt name must not look like a stop. An absent bidder's stop can still be lifted.
  if (!named.empty() && !parts.bidders().contains(named) && (stop || !parts.orders.names(named))) {
    throw api::Failure{"No such bidder: " + named};
  }
  parts.orders.set_stopped(named, stop);
  const auto all_obeyed = [parts, named, stop] {
    return parts.steering.fleet() != nullptr &&
           std::ranges::all_of(parts.bidders(), [&](const auto& entry) {
             return !is_meant(entry.first, named) || entry.second.running() == !stop;
           });
  };
  parts.commit_order(
      call,
      call->audit_entry(named.empty() ? "all bidders" : "bidder " + named,
                        {{"stopped", was_stopped}}, {{"stopped", stop}}),
      [=] { parts.waits.until(all_obeyed, [=] { report_stops(parts, call, named, stop); }); });
}

// Which of a bidder's lists an instruction is about.
std::string list_named_in(std::string_view instruction) {
  const auto words = split(instruction, ' ');
  std::string_view name;
  if (words.size() == 5 && words[0] == "load" && equal_ignoring_case(words[1], "S3"))
    name = words[3];
  if (words.size() == 3 && words[0] == "load" && words[1] == "file") name = words[2];
  if (words.size() == 2 && words[0] == "delete") name = words[1];
  if (name.starts_with('$')) name.remove_prefix(1);
  // A bidder cuts the text at a comma, and answers "ok" to words that it does not know.
  if (name.empty() || name.size() > list_name_size_max ||
      instruction.size() > instruction_size_max ||
      instruction.find(',') != std::string_view::npos) {
    throw api::Failure{
        "The member command must be \"load S3 TYPE NAME KEY\", \"load file PATH\" or \"delete "
        "NAME\", without commas"};
  }
  return std::string{name};
}

void configure_aws(const Parts& parts, const CallPtr& call) {
  parts.require_orders();
  const std::string instruction = call->request.required("command");
  const std::string list = list_named_in(instruction);
  const auto& lists = parts.orders.lists();
  const auto earlier = lists.find(list);
  if (earlier == lists.end() && lists.size() >= lists_max)
    throw api::Failure{"There are already 1,000 lists"};
  const api::Json before = earlier == lists.end()
                               ? api::Json{}
                               : api::Json(fleet::Orders::instruction_of(earlier->second));
  parts.orders.load_list(list, instruction, read_clocks().wall);
  parts.commit_order(call, call->audit_entry("list " + list, before, instruction),
                     [call] { call->succeed(); });
}

}  // namespace

api::Json describe_bidders(const Parts& parts, const std::string& named) {
  api::Json list = api::Json::array();
  for (const auto& [name, bidder] : parts.bidders()) {
    if (!is_meant(name, named)) continue;
    const fleet::Backlog& backlog = bidder.holdings().backlog();
    list.push_back({{"bidder", name},
                    {"stopped", bidder.running() == false},
                    {"stopped_by_operator", parts.orders.is_stopped(name)},
                    {"campaigns", bidder.holdings().ids()},
                    {"differences",
                     {{"pauses", backlog.pauses.size()},
                      {"adjustments", backlog.adjustments.size()},
                      {"adds", backlog.adds.size()},
                      {"removals", backlog.removals.size() + backlog.urgent_removals.size()}}}});
  }
  return list;
}

void add_bidder_commands(ApiRoute& api, const Parts& parts) {
  api.add("GetStatus#", {}, std::bind_front(get_status, std::ref(api), parts));
  api.add("GetBiddersStatus#", {}, std::bind_front(get_bidders_status, parts));
  api.add("StopBidder#", {}, std::bind_front(set_stopped, parts, true));
  api.add("StartBidder#", {}, std::bind_front(set_stopped, parts, false));
  api.add("ConfigureAws#", {"command"}, std::bind_front(configure_aws, parts));
}

}  // namespace crosstalk::manager
