#include "wins/parser.hpp"

#include <cstring>

#include "quick_json/object_reader.hpp"

namespace crosstalk::wins {
namespace {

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

std::string_view* member_of_bid_named(const char* key, Win& win) {
  if (is(key, "adid")) return &win.campaign;
  if (is(key, "crid")) return &win.creative;
  if (is(key, "oidStr")) return &win.request;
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

template <auto find_member>
bool read_members(quick_json::ObjectReader& reader, std::string_view record, Win& win) {
  return reader.read(record, [&](quick_json::json::field& field) {
    if (auto* text = find_member(field.key().raw(), win))
      *text = quick_json::text_of(field.value());
  });
}

}  // namespace

struct Parser::State {
  quick_json::ObjectReader reader;
  Win win;
};

Parser::Parser(Event event) : event_{event}, state_{std::make_unique<State>()} {}
Parser::~Parser() = default;

[[gnu::flatten]] const Win* Parser::parse(std::string_view record) {
  auto& [reader, win] = *state_;
  win = {};
  if (event_ == Event::win) {
    if (!read_members<member_named>(reader, record, win)) return nullptr;
  } else if (event_ == Event::bid) {
    if (!read_members<member_of_bid_named>(reader, record, win)) return nullptr;
  } else if (event_ == Event::impression) {
    if (!read_members<member_of_impression_named>(reader, record, win)) return nullptr;
  } else {
    if (!read_members<member_of_pixel_named>(reader, record, win)) return nullptr;
    if (is_placeholder(win.request)) win.request = {};
  }
  return &win;
}

}  // namespace crosstalk::wins
