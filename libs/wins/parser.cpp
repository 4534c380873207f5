#include "wins/parser.hpp"

#include <simdjson.h>

#include <cstring>
#include <vector>

#include "core/text.hpp"

namespace crosstalk::wins {
namespace {

namespace json = simdjson::ondemand;

// `key` points just past a key's opening quote, in padded text.
template <std::size_t size>
bool is(const char* key, const char (&name)[size]) {
  return std::memcmp(key, name, size - 1) == 0 && key[size - 1] == '"';
}

std::string_view* member_named(const char* key, Win& win) {
  switch (key[0]) {
    case 'a':
      return is(key, "adId") ? &win.campaign : is(key, "adtype") ? &win.ad_type : nullptr;
    case 'c':
      return is(key, "cridId") ? &win.creative : is(key, "cost") ? &win.cost : nullptr;
    case 'h':
      return is(key, "hash") ? &win.request : nullptr;
    case 'p':
      return is(key, "pubId") ? &win.exchange : is(key, "price") ? &win.price : nullptr;
    case 't':
      return is(key, "timestamp") ? &win.timestamp : nullptr;
    default:
      return nullptr;
  }
}

std::string_view* member_of_pixel_named(const char* key, Win& win) {
  if (is(key, "ad_id")) return &win.campaign;
  if (is(key, "creative_id")) return &win.creative;
  if (is(key, "bid_id")) return &win.request;
  if (is(key, "exchange")) return &win.exchange;
  return is(key, "timestamp") ? &win.timestamp : nullptr;
}

// Without the request id: a bidder writes each bid once, so none is remembered to find repeats.
std::string_view* member_of_bid_named(const char* key, Win& win) {
  if (is(key, "adid")) return &win.campaign;
  if (is(key, "crid")) return &win.creative;
  if (is(key, "exchange")) return &win.exchange;
  return is(key, "timestamp") ? &win.timestamp : nullptr;
}

std::string_view* member_of_impression_named(const char* key, Win& win) {
  return is(key, "adGroupId") ? &win.campaign : nullptr;
}

// A creative's URL can lack the id or leave its macro unfilled, and those are not all one request.
bool is_placeholder(std::string_view id) {
  return id == "undefined" || id == "null" || id.ends_with('}') || id.ends_with("%7D");
}

// A string's text or a number's digits, so that no price passes through a double.
std::string_view text_of(json::value& value) {
  const std::string_view token = value.raw_json_token();
  if (!token.starts_with('"')) {
    return value.type().value_unsafe() == json::json_type::number ? trim(token) : "";
  }
  // Nearly every string needs neither unescaping nor trimming.
  const std::string_view inside{token.data() + 1, token.size() - 2};
  const bool is_plain = token.back() == '"' && token[1] > ' ' && token[inside.size()] > ' ' &&
                        inside.find('\\') == std::string_view::npos;
  std::string_view unescaped;
  return !is_plain && value.get(unescaped) == simdjson::SUCCESS ? trim(unescaped) : inside;
}

template <auto find_member>
bool read_members(json::object& object, Win& win) {
  for (auto member : object) {
    json::field field;
    if (std::move(member).get(field)) return false;
    if (auto* text = find_member(field.key().raw(), win)) *text = text_of(field.value());
  }
  return true;
}

}  // namespace

struct Parser::State {
  json::parser parser;
  std::vector<char> padded;  // simdjson reads a little past the end.
  Win win;
};

Parser::Parser(Event event) : event_{event}, state_{std::make_unique<State>()} {}
Parser::~Parser() = default;

[[gnu::flatten]] const Win* Parser::parse(std::string_view record) {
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
  if (event_ == Event::win) {
    if (!read_members<member_named>(object, win)) return nullptr;
  } else if (event_ == Event::bid) {
    if (!read_members<member_of_bid_named>(object, win)) return nullptr;
  } else if (event_ == Event::impression) {
    if (!read_members<member_of_impression_named>(object, win)) return nullptr;
  } else {
    if (!read_members<member_of_pixel_named>(object, win)) return nullptr;
    if (is_placeholder(win.request)) win.request = {};
  }
  const bool nothing_follows = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return nothing_follows ? &win : nullptr;
}

}  // namespace crosstalk::wins
