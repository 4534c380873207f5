#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// The rules of the data logger: lines, patterns, filters and positions. No socket, file or clock.
namespace crosstalk::log_lines {

// A record as Kafka holds it.
struct Origin {
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  WallTime time;
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;
};

// One event. Its text is as in a line: escaped, with tabs between the fields.
struct Record {
  std::string_view channel;
  std::string_view fields;
  WallTime arrived;
  const Origin* origin = nullptr;  // Only from Kafka.

  // Of a line without its line break.
  static Record of_line(std::string_view line, WallTime arrived);

  // 0 is the channel and 1 the first field. Still escaped.
  std::optional<std::string_view> column(std::size_t number) const;
  // A sole field as its sender wrote it. Several stay escaped, so that they can be told apart.
  std::string payload() const;
};

// Control characters become \xHH, and so does a backslash that could be taken for the start of
// that. JSON on one line has neither, so it never changes.
void append_escaped(std::string& out, std::string_view field);
bool needs_escapes(std::string_view field);
std::string unescape(std::string_view field);
// For fields that are joined already: keeps tabs and our escapes, and escapes the rest.
void append_joined(std::string& out, std::string_view fields);
bool joined_needs_escapes(std::string_view fields);

// Each ends with a line break.
void append_line(std::string& out, const Record& record);
void append_monitor_line(std::string& out, const Record& record);

}  // namespace crosstalk::log_lines
