#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/money.hpp"

// The text that a creative serves.
namespace crosstalk::campaign {

// Both put the text on one line where that leaves its meaning alone. A line end becomes a space
// where it alone parts two tokens, and stays where it ends a statement or comment of a script.
std::string one_line_html(std::string_view html);
std::string one_line_vast(std::string_view vast);

// A VAST document that sends the player to `url`.
std::string vast_wrapper(std::string_view url, std::string_view version);

// Fills in the macro {creative_ad_price}. A bidder would use the price that the creative was loaded
// with, which is 0, and a win pixel made from that would cost nothing.
std::string with_price(const std::string& text, Money price);

std::optional<std::string_view> guess_mime_type(std::string_view html);

// A bidder expands its own settings in a banner's markup and image address. This finds a name there
// that would put one of its secrets in the ad, or that its expansion loops on for ever.
std::optional<std::string_view> harmful_setting_in(std::string_view text);

}  // namespace crosstalk::campaign
