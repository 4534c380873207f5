#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace crosstalk {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment read_environment();

// Replaces each $NAME by that variable or, if it is unset or empty, by its default. A name with
// neither stays as written, unless it is the whole text: then there is no value. What a variable
// holds is never read for further names.
std::optional<std::string> substitute(std::string_view text, const Environment& environment);

}  // namespace crosstalk
