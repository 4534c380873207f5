#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Lists and numbers as people type them into a form.
namespace crosstalk::campaign {

using Items = std::vector<std::string_view>;

// Items may hold spaces, as in "Pixel 3, iPad".
inline constexpr std::string_view phrase_separators = ",\t\r\n";
// Items hold no spaces, as in "USA; CAN GBR".
inline constexpr std::string_view word_separators = ",; \t\r\n";

// Without the brackets around `[a, b]` or `["a"]`.
std::string_view without_brackets(std::string_view list);

// The items, trimmed and without their quotes. Empty ones are left out.
Items items_of(std::string_view list, std::string_view separators);

// The bidder takes a larger integer for no number at all.
std::optional<std::int32_t> parse_integer(std::string_view text);
std::optional<double> parse_finite(std::string_view text);

// `$name` or `@name`: a list that the bidder has loaded.
bool names_a_list(std::string_view text);

std::string upper_case(std::string_view text);

// In quotes and cut short, for a message.
std::string excerpt(std::string_view text);

}  // namespace crosstalk::campaign
