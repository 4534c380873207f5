#include "protocol/command.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "api/parse.hpp"
#include "core/text.hpp"

namespace crosstalk::protocol {
namespace {

using nlohmann::json;

constexpr int echo_number = 5;
constexpr int shutdown_number = 7;

// Bidders read `to` as a regular expression.
std::string pattern_for(std::string_view bidder) {
  if (bidder.empty()) return "*";
  std::string pattern;
  for (const char c : bidder) {
    if (absl::ascii_ispunct(c)) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

Response::Kind kind_of(const json& body) {
  using enum Response::Kind;
  const std::string name = body.value("name", "");
  if (name == "StopBidder Response") return stopped;
  // A refusal to start has the same name, and the status "ok".
  if (name == "StartBidder Response") return body.value("msg", "") == "running" ? started : stopped;
  const int number = body.value("cmd", -1);
  if (number == echo_number) return echo;
  return number == shutdown_number ? shutdown : other;
}

}  // namespace

std::string json_string(std::string_view text) {
  return absl::StrReplaceAll(json(text).dump(-1, ' ', true, json::error_handler_t::replace),
                             {{"serialClass", R"(serial\u0043lass)"}, {"Ping", R"(\u0050ing)"}});
}

std::string encode(const Command& command, std::string_view from) {
  // `name` is always there: a delete without it would unload every campaign.
  return fmt::format(
      R"({{"cmd":{},"from":{},"to":{},"id":{},"name":{},"target":{},"price":{},)"
      R"("serialClass":"com.jacamars.dsp.rtb.commands.{}"}})",
      static_cast<int>(command.verb), json_string(from), json_string(pattern_for(command.to)),
      json_string(command.id), json_string(command.name), json_string(command.target),
      command.price.cpm_text(), command.verb == Verb::set_price ? "SetPrice" : "BasicCommand");
}

std::vector<std::string> Response::listed() const {
  std::vector<std::string> names;
  for (const std::string_view name : split(target, ' ')) {
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

std::optional<Response> decode_response(std::string_view text) {
  try {
    const json body = api::parse(text).value_or(nullptr);
    return Response{.kind = kind_of(body),
                    .bidder = body.at("from"),
                    .id = body.value("id", ""),
                    .ok = body.value("status", "ok") == "ok",
                    .message = body.value("msg", ""),
                    .target = body.value("target", ""),
                    .price = Money::parse_cpm(api::dump(body.value("price", json{})))};
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace crosstalk::protocol
