#include "replies.hpp"

#include "core/text.hpp"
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
