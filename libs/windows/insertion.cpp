#include "windows/insertion.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/money.hpp"
#include "core/text.hpp"

namespace crosstalk::windows {
namespace {

namespace json = simdjson::ondemand;

// A number's digits, with or without quotes, so that no amount passes through a double.
std::string_view digits_of(json::value& value) {
  const std::string_view token = trim(value.raw_json_token());
  return token.starts_with('"') ? trim(token.substr(1, token.size() - 2)) : token;
}

// The record as the gate and Jackson write it needs no JSON parser, and its id is the key as it is.
std::optional<Fact> parse_usual(std::string_view record) {
  constexpr std::string_view opening = R"({"adGroupId":)";
  constexpr std::string_view middle = R"(,"inFlightSpend":)";
  if (!record.starts_with(opening) || !record.ends_with('}')) return std::nullopt;
  record = record.substr(opening.size(), record.size() - opening.size() - 1);
  const std::string_view id{record.begin(), std::ranges::find_if_not(record, [](char c) {
                              return c >= '0' && c <= '9';
                            })};
  record.remove_prefix(id.size());
  if (id.empty() || id.size() > 18 || id.front() == '0' || !record.starts_with(middle)) {
    return std::nullopt;
  }
  const std::optional<Money> spend = Money::parse(record.substr(middle.size()));
  if (!spend || *spend < Money{}) return std::nullopt;
  return Fact{id, Integer{spend->nanos()}};
}

}  // namespace

struct InsertionParser::State {
  json::parser parser;
  std::vector<char> padded;  // simdjson reads a little past the end.
  std::array<char, 20> key;
};

InsertionParser::InsertionParser() : state_{std::make_unique<State>()} {}
InsertionParser::~InsertionParser() = default;

[[gnu::flatten]] std::optional<Fact> InsertionParser::parse(std::string_view record) {
  if (std::optional<Fact> usual = parse_usual(record)) return usual;

  auto& [parser, padded, key] = *state_;
  const std::size_t padded_size = record.size() + simdjson::SIMDJSON_PADDING;
  if (padded.size() < padded_size) padded.resize(padded_size);
  record.copy(padded.data(), record.size());

  json::document document;
  json::object object;
  if (parser.iterate(padded.data(), record.size(), padded_size).get(document) ||
      document.get_object().get(object)) {
    return std::nullopt;
  }
  std::optional<std::int64_t> group;
  std::optional<Money> spend;
  for (auto member : object) {
    json::field field;
    if (std::move(member).get(field)) return std::nullopt;
    if (field.key() == "adGroupId") {
      group = parse_number(digits_of(field.value()));
    } else if (field.key() == "inFlightSpend") {
      spend = Money::parse(digits_of(field.value()));
    }
  }
  const bool nothing_follows = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  if (!nothing_follows || !group || !spend || *spend < Money{}) return std::nullopt;
  return Fact{{key.data(), std::to_chars(key.data(), key.data() + key.size(), *group).ptr},
              Integer{spend->nanos()}};
}

}  // namespace crosstalk::windows
