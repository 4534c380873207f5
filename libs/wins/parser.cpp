#include "wins/parser.hpp"

#include <simdjson.h>

#include <cstring>
#include <vector>

#include "core/text.hpp"

namespace crosstalk::wins {
namespace {

namespace json = simdjson::ondemand;

// `key` points just past a key's opening quote, in padded text.
std::string_view* member_named(const char* key, Win& win) {
  const auto is = [key](std::string_view name_and_quote) {
    return std::memcmp(key, name_and_quote.data(), name_and_quote.size()) == 0;
  };
  if (is("hash\"")) return &win.request;
  if (is("adId\"")) return &win.campaign;
  if (is("cridId\"")) return &win.creative;
  if (is("pubId\"")) return &win.exchange;
  if (is("adtype\"")) return &win.ad_type;
  if (is("price\"")) return &win.price;
  if (is("cost\"")) return &win.cost;
  if (is("timestamp\"")) return &win.timestamp;
  return nullptr;
}

// A string's text or a number's digits, so that no price passes through a double.
std::string_view text_of(json::value value) {
  const std::string_view token = value.raw_json_token();
  if (!token.starts_with('"')) {
    return value.type().value_unsafe() == json::json_type::number ? trim(token) : "";
  }
  const std::string_view inside = token.substr(1, token.size() - 2);
  const auto is_plain = [](char c) { return c > ' ' && c != '\\' && c != '"'; };
  if (std::all_of(inside.begin(), inside.end(), is_plain)) return inside;
  std::string_view unescaped;
  return value.get(unescaped) == simdjson::SUCCESS ? trim(unescaped) : inside;
}

}  // namespace

struct Parser::State {
  json::parser parser;
  std::vector<char> padded;  // simdjson reads a little past the end.
  Win win;
};

Parser::Parser() : state_{std::make_unique<State>()} {}
Parser::~Parser() = default;

const Win* Parser::parse(std::string_view record) {
  auto& [parser, padded, win] = *state_;
  const std::size_t padded_size = record.size() + simdjson::SIMDJSON_PADDING;
  if (padded.size() < padded_size) padded.resize(padded_size);
  record.copy(padded.data(), record.size());

  json::document document;
  json::object object;
  if (parser.iterate(padded.data(), record.size(), padded_size).get(document) ||
      document.get_object().get(object)) {
    return nullptr;
  }
  win = {};
  for (auto member : object) {
    json::field field;
    if (std::move(member).get(field)) return nullptr;
    if (auto* text = member_named(field.key().raw(), win)) *text = text_of(field.value());
  }
  const bool nothing_follows = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return nothing_follows ? &win : nullptr;
}

}  // namespace crosstalk::wins
