#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "api/json.hpp"

namespace crosstalk::api {

// Numbers with a fraction or an exponent are kept verbatim(), so dump() gives every digit back.
// Nothing if the text is not JSON, or nests over 64 deep.
std::optional<Json> parse(std::string_view text);

// A string without its quotes, null as "", and anything else as JSON.
std::string text_of(const Json& value);
// The same of an object's member, which may be absent.
std::string text_of(const Json& object, const std::string& member);

}  // namespace crosstalk::api
