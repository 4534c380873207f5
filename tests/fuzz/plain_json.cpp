#include "plain_json.hpp"

#include <algorithm>

#include "api/parse.hpp"

namespace crosstalk::fuzz {
namespace {

PlainJson plain(const api::Json& json) {
  using enum PlainJson::Kind;
  if (!json.is_structured()) {
    const auto kind = json.is_null()      ? null
                      : json.is_boolean() ? flag
                      : json.is_string()  ? text
                                          : number;
    return {.kind = kind, .text = api::text_of(json)};
  }
  PlainJson whole{.kind = json.is_object() ? object : list};
  for (auto item = json.begin(); item != json.end(); ++item) {
    whole.items.push_back(plain(*item));
    if (json.is_object()) whole.items.back().name = item.key();
  }
  return whole;
}

}  // namespace

std::optional<PlainJson> PlainJson::parse(std::string_view json) {
  // The library passes over a byte order mark, and takes a NUL for the end.
  if (json.starts_with("\ufeff") || json.find('\0') != json.npos) return std::nullopt;
  const auto parsed = api::parse(json);
  return parsed ? std::optional{plain(*parsed)} : std::nullopt;
}

const PlainJson& PlainJson::operator[](std::string_view member) const {
  static const PlainJson absent;
  const auto found = std::ranges::find(items, member, &PlainJson::name);
  return found == items.end() ? absent : *found;
}

}  // namespace crosstalk::fuzz
