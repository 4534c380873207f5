#include "replies.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/utc.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {

Json request_about(const Context& context, const std::string& type) {
  Json request{{"type", type}};
  for (const auto& [option, member] : {std::pair{"ID", "campaign"},
                                       {"--creative", "creative"},
                                       {"CREATIVE", "creative"},
                                       {"--adtype", "adtype"}}) {
    if (context.has(option)) request[member] = trim(context.text(option));
  }
  if (request.contains("adtype") && !request.contains("creative")) {
    throw Stop{Exit::usage, "--adtype picks a creative, so it needs --creative."};
  }
  return request;
}

Json results_of(Json reply) {
  for (const char* member : {"type", "error", "timestamp", "asyncid"}) reply.erase(member);
  return reply;
}

std::string remark_of(const Json& reply) {
  return reply.contains("message") ? printable(text_of(reply, "message")) + '\n' : "";
}

std::string text_or(const Json& object, const std::string& member, const std::string& absent) {
  const std::string text = text_of(object, member);
  return text.empty() ? absent : text;
}

bool is_above_zero(const Json& object, const std::string& member) {
  return Money::parse(text_of(object, member)) > Money{};
}

std::string forecast_of(const Json& reply) {
  if (!reply.contains("in_flight")) return "";
  std::string text = "\n";
  const auto add = [&](const char* heading, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:11}{}\n", heading, printable(value));
  };
  add("Billed", text_of(reply, "billed"));
  add("In flight", text_of(reply, "in_flight"));
  add("Margin", text_of(reply, "margin"));
  if (is_above_zero(reply, "missing")) {
    add("Missing", fmt::format("{}, for notices that seem to be lost. It counts as spent until "
                               "`crosstalkctl release {}`",
                               text_of(reply, "missing"), text_of(reply, "campaign")));
  }
  add("Pacing", text_of(reply, "pacing"));
  add("Planned", text_of(reply, "planned"));
  if (const auto end = parse_number(text_of(reply, "ends_at"))) {
    add("Runs out", utc::text(from_epoch_ms(*end), "about %F %T UTC"));
  }
  return text;
}

std::size_t unconfirmed(const Json& bidder) {
  std::size_t sum = 0;
  for (const Json& count : bidder.at("differences")) sum += count.get<std::size_t>();
  return sum;
}

std::vector<std::string> problems_in(const std::string& health) {
  const std::vector<std::string_view> lines = split(trim(health), '\n');
  if (lines.front() != "OK" && lines.front() != "DEGRADED") {
    throw Stop{Exit::failed, "What answers /status there is not one of Crosstalk's daemons."};
  }
  return {lines.begin() + 1, lines.end()};
}

}  // namespace crosstalk::ctl
