#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace crosstalk::http_client {

// An http or https URL without credentials, read by the parser that will also fetch it.
struct Url {
  std::string text;
  bool secure = false;
  std::string host;
  std::string target;  // The path and the query.

  // Nothing for any other URL. A relative one is resolved against `base`.
  static std::optional<Url> parse(std::string_view text, const std::string& base = {});
};

// A date in any of HTTP's forms.
std::optional<WallTime> parse_date(const std::string& text);

}  // namespace crosstalk::http_client
