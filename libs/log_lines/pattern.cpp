#include "log_lines/pattern.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <simdjson.h>
#include <xxhash.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "core/utc.hpp"

namespace crosstalk::log_lines {
namespace {

constexpr std::size_t text_size_max = 4096;
constexpr std::size_t column_max = 128;
constexpr std::size_t value_size_max = 100;
constexpr std::size_t value_size_min = 24;
constexpr std::size_t hash_size = 17;
constexpr std::size_t name_size_max = 230;  // Leaves room for a counter in the usual 255.
constexpr std::size_t path_size_max = 900;  // And for a prefix in S3's 1,024.
constexpr WallTime longest_date = from_epoch_ms(1'790'807'399'999);  // A Wednesday in September.

// Text, and the value that follows it, if any.
struct Piece {
  std::string text;
  std::optional<std::size_t> column;
  std::vector<std::string> pointers;  // JSON pointers, in order of preference.
  std::string text_at_time;

  bool has_value() const { return column || !pointers.empty(); }
};

[[noreturn]] void refuse(const std::string& why) { throw std::invalid_argument{why}; }

void read_reference(std::string_view reference, Piece& piece) {
  if (const auto number = parse_number(trim(reference))) {
    if (*number < 0 || *number > std::int64_t{column_max}) refuse("fields go from $(0) to $(128)");
    piece.column = *number;
    return;
  }
  for (const std::string_view name : split(reference, '|')) {
    if (trim(name).empty()) refuse("$( ) needs a number or a name");
    std::string& pointer = piece.pointers.emplace_back("/");
    for (const char c : trim(name)) {
      pointer += c == '.' ? "/" : c == '/' ? "~1" : c == '~' ? "~0" : std::string(1, c);
    }
  }
}

std::vector<Piece> read_pieces(std::string_view text) {
  if (text.size() > text_size_max) refuse("it is too long");
  if (text.find('\0') != text.npos) refuse("a NUL would cut the name short");
  std::vector<Piece> pieces(1);
  while (!text.empty()) {
    std::size_t size = 1;
    if (text.starts_with("$(")) {
      size = text.find(')') + 1;
      if (size == 0) refuse("a $( is not closed");
      read_reference(text.substr(2, size - 3), pieces.back());
      pieces.emplace_back();
    } else {
      if (text.starts_with('$') && !text.starts_with("$$")) refuse("a dollar is written $$");
      if (text.starts_with('$')) size = 2;
      pieces.back().text += text.front();
    }
    text.remove_prefix(size);
  }
  return pieces;
}

// How long each value may be, so that no file system refuses the name.
std::size_t room_for_values(const std::vector<Piece>& pieces) {
  std::string sample;
  for (const Piece& piece : pieces) {
    sample += utc::text(longest_date, piece.text);
    if (piece.has_value()) sample += '\0';
  }
  std::size_t room = value_size_max;
  const auto fit = [&room](std::string_view text, std::size_t size_max) {
    const std::size_t values = std::ranges::count(text, '\0');
    if (text.size() + values * value_size_min > size_max) refuse("it is too long");
    if (values > 0) room = std::min(room, (size_max - text.size()) / values);
  };
  fit(sample, path_size_max);
  for (const std::string_view name : split(sample, '/')) {
    if (name.empty() || name.starts_with('.')) {
      refuse("it must be a relative path, with no part that is empty or starts with a dot");
    }
    fit(name, name_size_max);
  }
  return room;
}

void append_encoded(std::string& out, std::string_view value, std::size_t size_max) {
  const std::size_t start = out.size();
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == ':' || c == '.' || c == '-';
  };
  std::string_view rest = value.substr(0, size_max + 1);
  // First in a name, these two would make a parent folder, a hidden file or a command's option.
  for (bool barred = rest.starts_with('.') || rest.starts_with('-'); !rest.empty();
       barred = false) {
    const std::size_t plain = barred ? 0 : std::ranges::find_if_not(rest, is_plain) - rest.begin();
    out += rest.substr(0, plain);
    if (plain == rest.size()) break;
    fmt::format_to(std::back_inserter(out), "%{:02X}", static_cast<unsigned char>(rest[plain]));
    rest.remove_prefix(plain + 1);
  }
  if (out.size() - start <= size_max) return;
  out.resize(start + size_max - hash_size);
  out += fmt::format("~{:016x}", XXH3_64bits(value.data(), value.size()));
}

}  // namespace

struct Pattern::State {
  // The first field that is a JSON object, or nothing.
  void find_json(const Record& record) {
    std::optional<std::string_view> field;
    for (std::size_t number = 1; number <= column_max; ++number) {
      field = record.column(number);
      if (!field || trim(*field).starts_with('{') || field->starts_with("\\x")) break;
    }
    const std::string_view text = field.value_or("");
    needs_escapes(text) ? json = unescape(text) : json = text;
    json.reserve(json.size() + simdjson::SIMDJSON_PADDING);
  }

  // The text lasts until the next call.
  std::string_view member(const Record& record, const std::vector<std::string>& pointers) {
    if (!std::exchange(has_json, true)) find_json(record);
    simdjson::ondemand::document document;
    if (parser.iterate(json.data(), json.size(), json.capacity()).get(document)) return {};
    for (const std::string& pointer : pointers) {
      simdjson::ondemand::value value;
      const auto error = document.at_pointer(pointer).get(value);
      if (error == simdjson::NO_SUCH_FIELD) continue;
      if (error) return {};
      const std::string_view token = trim(value.raw_json_token());
      if (token == "null" || token == "{" || token == "[") continue;
      std::string_view text;
      if (!token.starts_with('"')) return token;
      if (value.get_string().get(text)) return {};
      if (!text.empty()) return text;
    }
    return {};
  }

  std::string_view value(const Record& record, const Piece& piece) {
    if (!piece.column) return member(record, piece.pointers);
    const std::string_view field = record.column(*piece.column).value_or("");
    return needs_escapes(field) ? scratch = unescape(field) : field;
  }

  std::vector<Piece> pieces;
  std::size_t value_room = room_for_values(pieces);
  std::optional<WallTime> time;  // Of each piece's text_at_time.
  std::string scratch;
  std::string json;  // Of the present record, once `has_json`.
  bool has_json = false;
  simdjson::ondemand::parser parser{};
};

Pattern::Pattern(std::string_view text) : state_{new State{read_pieces(text)}} {}
Pattern::Pattern(Pattern&&) noexcept = default;
Pattern::~Pattern() = default;

bool Pattern::append_to(std::string& out, const Record& record, WallTime time) {
  state_->has_json = false;
  const bool time_changed = std::exchange(state_->time, time) != time;
  bool complete = true;
  for (Piece& piece : state_->pieces) {
    if (time_changed) piece.text_at_time = utc::text(time, piece.text);
    out += piece.text_at_time;
    if (!piece.has_value()) continue;
    const std::string_view value = state_->value(record, piece);
    complete = complete && !value.empty();
    append_encoded(out, value.empty() ? placeholder : value, state_->value_room);
  }
  return complete;
}

bool Pattern::has_time_codes() const {
  return std::ranges::any_of(state_->pieces, [](const Piece& piece) {
    return utc::text({}, piece.text) != utc::text(longest_date, piece.text);
  });
}

}  // namespace crosstalk::log_lines
