#include "fleet/weights.hpp"

#include <absl/strings/str_join.h>

#include "campaign/typed_text.hpp"
#include "core/text.hpp"

namespace crosstalk::fleet {

std::optional<Weights> parse_weights(std::string_view text) {
  Weights weights;
  for (const std::string_view item : campaign::items_of(text, ",;")) {
    const auto parts = split(item, '=');
    const auto weight = parse_number<std::int32_t>(trim(parts.back()));
    if (parts.size() != 2 || !weight || *weight < 0) return std::nullopt;
    if (!weights.emplace(trim(parts.front()), *weight).second) return std::nullopt;
  }
  return weights;
}

std::string to_text(const Weights& weights) {
  return absl::StrJoin(weights, ",", absl::PairFormatter("="));
}

}  // namespace crosstalk::fleet
