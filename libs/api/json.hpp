#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "core/money.hpp"

// JSON in which money keeps every digit.
namespace crosstalk::api {

using Json = nlohmann::json;

// A value that dump() writes exactly as given.
Json verbatim(std::string_view json);
inline Json amount(Money money) { return verbatim(money.text()); }
inline Json amount(const std::optional<Money>& money) { return money ? amount(*money) : Json{}; }
inline Json cpm(Money per_impression) { return verbatim(per_impression.cpm_text()); }

// Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& value);

}  // namespace crosstalk::api
