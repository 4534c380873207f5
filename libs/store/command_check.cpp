#include "store/command_check.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "core/text.hpp"

namespace crosstalk::store {
namespace {

using simdjson::dom::element;
using Names = std::initializer_list<std::string_view>;

constexpr std::string_view class_mark = R"("serialClass)";
constexpr std::string_view class_prefix = R"("serialClass":"com.jacamars.dsp.rtb.commands.)";
constexpr std::string_view class_suffix = R"("})";

// BasicCommand and its heirs, less the two HeartBeat classes: decoding one of those holds up the
// listener while it calls outside hosts.
constexpr auto classes = std::to_array<std::string_view>({"AddCampaign",
                                                          "AddCampaignsList",
                                                          "AddSSP",
                                                          "BasicCommand",
                                                          "ConfigureAwsObject",
                                                          "DeleteCampaign",
                                                          "DeleteCreative",
                                                          "DeleteSSP",
                                                          "DeleteUser",
                                                          "Echo",
                                                          "GetPrice",
                                                          "GetWeights",
                                                          "ListCampaigns",
                                                          "ListCampaignsResponse",
                                                          "ListMembers",
                                                          "ListMembersResponse",
                                                          "ListSSP",
                                                          "ListSymbols",
                                                          "ListSymbolsResponse",
                                                          "LogLevel",
                                                          "NobidReason",
                                                          "RemoveSymbol",
                                                          "SetPrice",
                                                          "SetWeights",
                                                          "ShutdownNotice",
                                                          "StartBidder",
                                                          "StopBidder"});

// Add, delete, start, list add, and the heartbeat that sets the deadman key.
constexpr std::array starting_numbers{0, 1, 3, 14, 22};
constexpr int shutdown_number = 7;

template <typename Range, typename Value>
bool is_among(const Value& value, const Range& range) {
  return std::ranges::find(range, value) != range.end();
}

// Jackson turns any scalar into a string, and numerals in quotes into numbers.
bool is_scalar(element value) { return !value.is_object() && !value.is_array(); }

template <typename Number>
std::optional<Number> as_number(element value) {
  if (std::string_view text; !value.get(text)) return parse_number<Number>(text);
  double real = 0;
  if (value.get(real) || real < static_cast<double>(std::numeric_limits<Number>::min()) ||
      real >= static_cast<double>(std::numeric_limits<Number>::max())) {
    return std::nullopt;
  }
  return static_cast<Number>(real);
}

// Of the ways to spell a number that is not finite, Java and from_chars share only these.
bool is_real(element value) {
  std::string_view text;
  if (value.get(text)) return value.is_number();
  return is_among(text, Names{"NaN", "Infinity", "-Infinity"}) ||
         (text.find_first_of("nN") == std::string_view::npos && parse_number<double>(text));
}

bool is_list_of(element value, bool (*fits)(element)) {
  simdjson::dom::array items;
  if (value.get(items)) return false;
  for (const element item : items) {
    if (!fits(item)) return false;
  }
  return true;
}

bool fits_basic_command(std::string_view name, element value) {
  if (name == "cmd") return as_number<std::int32_t>(value).has_value();
  if (value.is_null()) return true;
  if (name == "timestamp") return as_number<std::int64_t>(value).has_value();
  if (name == "price") return is_real(value);
  return is_scalar(value) ||
         !is_among(name, Names{"name", "from", "to", "id", "msg", "status", "logtype", "target"});
}

bool fits_echo(std::string_view name, element value) {
  if (value.is_null()) return true;
  if (name == "stopped") return value.is_bool();
  if (name == "campaigns") return is_list_of(value, is_scalar);
  if (name == "exchanges") return is_list_of(value, [](element item) { return item.is_object(); });
  if (name == "cperform") return value.is_array();
  if (is_among(name, Names{"adspend", "qps", "avgx"})) return is_real(value);
  if (is_among(name, Names{"memory", "freeDisk", "cpu", "ipaddress"})) return is_scalar(value);
  if (is_among(name, Names{"percentage", "loglevel", "threads"})) {
    return as_number<std::int32_t>(value).has_value();
  }
  return as_number<std::int64_t>(value) ||
         !is_among(name, Names{"request", "bid", "nobid", "win", "error", "handled", "unknown",
                               "clicks", "pixel", "fraud"});
}

std::optional<std::string_view> known_class(std::string_view tail) {
  if (!tail.starts_with(class_prefix) || !tail.ends_with(class_suffix)) return std::nullopt;
  tail.remove_prefix(class_prefix.size());
  tail.remove_suffix(class_suffix.size());
  return is_among(tail, classes) ? std::optional{tail} : std::nullopt;
}

std::string_view text_or_empty(element value) {
  std::string_view text;
  return value.get(text) ? std::string_view{} : text;
}

}  // namespace

std::optional<CheckedCommand> check_command(std::string_view body) {
  const std::size_t mark = body.find(class_mark);
  if (!body.starts_with('{') || mark == std::string_view::npos) return std::nullopt;
  const auto java_class = known_class(body.substr(mark));
  if (!java_class) return std::nullopt;

  // The bidder takes the character before the mark for a comma, and closes the object there.
  const std::string json = std::string{body.substr(0, mark - 1)} + '}';
  simdjson::dom::parser parser;
  simdjson::dom::object members;
  if (parser.parse(json).get(members)) return std::nullopt;

  CheckedCommand command;
  std::optional<int> number;  // Without one, the class decides.
  std::string_view from;
  for (const auto [name, value] : members) {
    if (!fits_basic_command(name, value)) return std::nullopt;
    if (java_class == "Echo" && !fits_echo(name, value)) return std::nullopt;
    if (name == "cmd") number = as_number<std::int32_t>(value);
    if (name == "id") command.id = text_or_empty(value);
    if (name == "from") from = text_or_empty(value);
  }
  command.may_start_bidding = !number || is_among(*number, starting_numbers);
  command.is_manager_shutdown =
      from.starts_with("crosstalk") &&
      (number ? number == shutdown_number : java_class == "ShutdownNotice");
  return command;
}

}  // namespace crosstalk::store
