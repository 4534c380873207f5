#include "log_lines/record.hpp"

#include <fmt/core.h>

#include <charconv>
#include <iterator>

#include "core/text.hpp"
#include "core/utc.hpp"

namespace crosstalk::log_lines {
namespace {

bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20; }

// Whether there is a control character other than `allowed`, or a backslash before an x.
bool has_special(std::string_view text, char allowed) {
  const auto special = [allowed](char c, char next) {
    return (int{is_control(c)} & int{c != allowed}) | (int{c == '\\'} & int{next == 'x'});
  };
  // Every byte passes here. Blocks of one size, with no branch, become vector instructions.
  constexpr std::size_t block = 64;
  for (; text.size() > block; text.remove_prefix(block)) {
    std::uint8_t found = 0;
    for (std::size_t at = 0; at < block; ++at) found |= special(text[at], text[at + 1]);
    if (found != 0) return true;
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (special(text[at], at + 1 < text.size() ? text[at + 1] : ' ') != 0) return true;
  }
  return false;
}

std::optional<char> escape_at_start(std::string_view text) {
  if (text.size() < 4 || !text.starts_with("\\x")) return std::nullopt;
  std::uint8_t code = 0;
  if (std::from_chars(&text[2], &text[2] + 2, code, 16).ptr != &text[2] + 2) return std::nullopt;
  const auto c = static_cast<char>(code);
  return is_control(c) || c == '\\' ? std::optional{c} : std::nullopt;
}

}  // namespace

Record Record::of_line(std::string_view line, WallTime arrived) {
  const std::size_t tab = line.find('\t');
  return {line.substr(0, tab), tab == line.npos ? "" : line.substr(tab + 1), arrived};
}

std::optional<std::string_view> Record::column(std::size_t number) const {
  if (number == 0) return channel;
  std::string_view rest = fields;
  while (--number > 0) {
    const std::size_t tab = rest.find('\t');
    if (tab == rest.npos) return std::nullopt;
    rest.remove_prefix(tab + 1);
  }
  return rest.substr(0, rest.find('\t'));
}

std::string Record::payload() const { return column(2) ? std::string{fields} : unescape(fields); }

bool needs_escapes(std::string_view field) { return has_special(field, ' '); }

void append_escaped(std::string& out, std::string_view field) {
  if (!needs_escapes(field)) {
    out += field;
    return;
  }
  for (std::size_t at = 0; at < field.size(); ++at) {
    const char c = field[at];
    const char next = at + 1 < field.size() ? field[at + 1] : ' ';
    if (c == '\\' && next == '\\') {
      out += field.substr(at++, 2);
    } else if (is_control(c) || (c == '\\' && (next == 'x' || is_control(next)))) {
      fmt::format_to(std::back_inserter(out), "\\x{:02x}", int{c});
    } else {
      out += c;
    }
  }
}

std::string unescape(std::string_view field) {
  if (!needs_escapes(field)) return std::string{field};
  std::string text;
  while (!field.empty()) {
    const std::optional<char> escaped = escape_at_start(field);
    const std::size_t size = escaped ? 4 : field.starts_with("\\\\") ? 2 : 1;
    escaped ? text += * escaped : text += field.substr(0, size);
    field.remove_prefix(size);
  }
  return text;
}

bool joined_needs_escapes(std::string_view fields) { return has_special(fields, '\t'); }

void append_joined(std::string& out, std::string_view fields) {
  if (!joined_needs_escapes(fields)) {
    out += fields;
    return;
  }
  for (const std::string_view field : split(fields, '\t')) {
    append_escaped(out, unescape(field));
    out += '\t';
  }
  out.pop_back();
}

void append_line(std::string& out, const Record& record) {
  out.append(record.channel).append(1, '\t').append(record.fields).append(1, '\n');
}

void append_monitor_line(std::string& out, const Record& record) {
  const Origin origin = record.origin != nullptr
                            ? *record.origin
                            : Origin{-1, -1, record.arrived, std::nullopt, record.fields};
  fmt::format_to(std::back_inserter(out),
                 "topic: {}, partition: {}, offset {}, key: ", record.channel, origin.partition,
                 origin.offset);
  append_escaped(out, origin.key.value_or("null"));
  out += ", value: ";
  out += origin.value ? record.fields : "null";
  // As Java prints an Instant.
  const bool is_whole = epoch_ms(origin.time) % 1000 == 0;
  out += ", timestamp ";
  out += utc::text(origin.time, is_whole ? utc::iso_seconds : utc::iso_milliseconds);
  out += '\n';
}

}  // namespace crosstalk::log_lines
