#include "protocol/context.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iterator>

namespace crosstalk::protocol {
namespace {

using simdjson::dom::element;

constexpr std::array<std::string_view, 4> action_names{"set", "hmset", "del", "incr"};
constexpr std::int64_t no_deadline = -1;

std::optional<std::string_view> as_text(element value) {
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS) return std::nullopt;
  return text;
}

std::optional<Action> as_action(element value) {
  const auto* found = std::ranges::find(action_names, as_text(value).value_or(""));
  if (found == action_names.end()) return std::nullopt;
  return static_cast<Action>(found - action_names.begin());
}

// Java takes any number here, and drops its fraction.
std::optional<std::int64_t> as_deadline(element value) {
  if (std::int64_t whole = 0; value.get(whole) == simdjson::SUCCESS) return whole;
  if (double real = 0; value.get(real) == simdjson::SUCCESS && std::abs(real) < 0x1p63) {
    return static_cast<std::int64_t>(real);
  }
  return value.is_null() ? std::optional{no_deadline} : std::nullopt;
}

void append_unit(std::string& out, unsigned utf16) {
  fmt::format_to(std::back_inserter(out), "\\u{:04x}", utf16);
}

// Returns the bytes used. One that starts no UTF-8 character becomes U+FFFD.
std::size_t append_escaped_character(std::string& out, std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::string_view bytes = text.substr(0, std::countl_one(lead));
  if (!simdjson::validate_utf8(bytes)) {
    append_unit(out, 0xfffd);
    return 1;
  }
  unsigned code = lead & (0x7fU >> bytes.size());
  for (const char byte : bytes.substr(1)) code = code << 6 | (byte & 0x3f);
  if (code > 0xffff) {
    append_unit(out, 0xd800 + ((code - 0x10000) >> 10));
    code = 0xdc00 + (code & 0x3ff);
  }
  append_unit(out, code);
  return bytes.size();
}

// Quick, for a snapshot's millions of counters. The body still needs escape_for_bidders().
std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
      append_unit(out, c);
    } else {
      out += c;
    }
  }
  return out + '"';
}

}  // namespace

struct OperationReader::Parser {
  simdjson::dom::parser json;
  std::optional<element> payload;
};

OperationReader::OperationReader() : parser_{std::make_unique<Parser>()} {}
OperationReader::~OperationReader() = default;

std::optional<Operation> OperationReader::read(std::string_view body) {
  auto& payload = parser_->payload;
  payload.reset();
  simdjson::dom::object members;
  if (!body.starts_with('{') || parser_->json.parse(body.data(), body.size()).get(members)) {
    return std::nullopt;
  }

  std::optional<std::string_view> origin;
  std::optional<std::string_view> key;
  std::optional<Action> command;
  std::optional<std::int64_t> expire = no_deadline;
  for (const auto [name, value] : members) {  // Of repeated members the last counts, as in Java.
    if (name == "payload") {
      payload = value;
    } else if (name == "origin") {
      origin = as_text(value);
    } else if (name == "expire") {
      expire = as_deadline(value);
    } else if (name == "command") {
      command = as_action(value);
    } else if (name == "key") {
      key = as_text(value);
    }
  }
  if (!origin || !key || !command || !expire) return std::nullopt;

  Operation operation{.origin = *origin, .command = *command, .key = *key};
  if (command == Action::del || (command == Action::incr && expire == no_deadline))
    return operation;
  if (*expire <= 0) return std::nullopt;  // A bidder's cache throws on a new key with no deadline.
  operation.expire = from_epoch_ms(*expire);
  return operation;
}

std::string OperationReader::payload() const {
  return parser_->payload ? simdjson::minify(*parser_->payload) : std::string{};
}

bool OperationReader::payload_is_status_map() const {
  return parser_->payload && (*parser_->payload)["campaigns"].is_array();
}

bool OperationReader::payload_is_list_of_names() const {
  simdjson::dom::array names;
  if (!parser_->payload || parser_->payload->get(names)) return false;
  for (const element name : names) {
    if (!name.is_string()) return false;
  }
  return true;
}

std::string write_operation(const Operation& operation, std::string_view payload) {
  std::string body = fmt::format(
      R"({{"origin":{},"command":"{}","key":{})", in_quotes(operation.origin),
      action_names.at(static_cast<std::size_t>(operation.command)), in_quotes(operation.key));
  if (!payload.empty()) body.append(R"(,"payload":)").append(payload);
  if (operation.command != Action::del) {
    body += fmt::format(R"(,"expire":{})",
                        operation.expire ? epoch_ms(*operation.expire) : no_deadline);
  }
  return escape_for_bidders(body.append(R"(,"serialClass":"java.util.HashMap"})"));
}

std::string write_set(std::string_view origin, std::string_view key, std::string_view payload,
                      WallTime expire) {
  return write_operation({origin, Action::set, key, expire}, payload);
}

std::string write_del(std::string_view origin, std::string_view key) {
  return write_operation({origin, Action::del, key}, {});
}

std::string escape_for_bidders(std::string_view json) {
  std::string out;
  out.reserve(json.size());
  while (true) {
    const auto* special = std::ranges::find_if(json, [](char c) { return c == 'P' || (c & 0x80); });
    out.append(json.begin(), special);
    json = {special, json.end()};
    if (json.empty()) return out;
    if (json.front() == 'P') {
      out += json.starts_with("Ping") ? "\\u0050" : "P";
      json.remove_prefix(1);
    } else {
      json.remove_prefix(append_escaped_character(out, json));
    }
  }
}

bool is_keep_alive(std::string_view body) { return body.ends_with("rtb.jmq.Ping\"}"); }

}  // namespace crosstalk::protocol
