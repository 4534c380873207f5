#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/time.hpp"

namespace crosstalk::fuzz {

// A parser with the properties that hold for any input. An input's first byte is its letter.
struct Parser {
  char letter;
  void (*check)(std::string_view input);
};

using Target = std::vector<Parser>;

Target adstxt_target();
Target frames_target();
Target money_target();
Target paths_target();
Target rules_target();
Target store_target();
Target wins_target();

// False if no parser has the input's letter. Throws if a property does not hold.
inline bool run(const Target& target, std::string_view input) {
  if (input.empty()) return false;
  const auto parser = std::ranges::find(target, input.front(), &Parser::letter);
  if (parser == target.end()) return false;
  parser->check(input.substr(1));
  return true;
}

// No parser's refusal has this type, so attempt() cannot swallow it.
struct Broken : std::exception {
  explicit Broken(const char* text) : property{text} {}
  const char* what() const noexcept override { return property; }
  const char* property;
};

inline void require(bool holds, const char* property) {
  if (!holds) throw Broken{property};
}

// Nothing if `read` refuses its input in the documented way. Any other exception is a finding.
template <typename Refusal, typename Read>
std::optional<std::invoke_result_t<Read>> attempt(const Read& read) {
  try {
    return read();
  } catch (const Refusal& refusal) {
    require(*refusal.what() != '\0', "a refusal gives its cause");
    return std::nullopt;
  }
}

// Removes and gives the text before the first `separator`, and drops that.
inline std::string_view take(std::string_view& input, char separator = '\n') {
  const std::string_view before = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(before.size() + 1, input.size()));
  return before;
}

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

inline bool is_ascii(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return (c & 0x80) != 0; });
}

inline constexpr WallTime today = from_epoch_ms(1'790'000'000'000);  // 2026-09-21T14:13:20Z

}  // namespace crosstalk::fuzz
