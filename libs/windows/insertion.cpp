#include "windows/insertion.hpp"

#include <algorithm>
#include <array>

#include "core/money.hpp"
#include "core/text.hpp"
#include "quick_json/object_reader.hpp"

namespace crosstalk::windows {
namespace {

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
  quick_json::ObjectReader reader;
  std::array<char, 20> key;
};

InsertionParser::InsertionParser() : state_{std::make_unique<State>()} {}
InsertionParser::~InsertionParser() = default;

[[gnu::flatten]] std::optional<Fact> InsertionParser::parse(std::string_view record) {
  if (std::optional<Fact> usual = parse_usual(record)) return usual;

  auto& [reader, key] = *state_;
  std::optional<std::int64_t> group;
  std::optional<Money> spend;
  const bool is_object = reader.read(record, [&](quick_json::json::field& field) {
    if (field.key() == "adGroupId") {
      group = parse_number(quick_json::text_of(field.value()));
    } else if (field.key() == "inFlightSpend") {
      spend = Money::parse(quick_json::text_of(field.value()));
    }
  });
  if (!is_object || !group || !spend || *spend < Money{}) return std::nullopt;
  return Fact{{key.data(), std::to_chars(key.data(), key.data() + key.size(), *group).ptr},
              Integer{spend->nanos()}};
}

}  // namespace crosstalk::windows
