#include "wins/batch.hpp"

#include <array>

#include "core/text.hpp"

namespace crosstalk::wins {

std::string_view name_of(Event event) {
  constexpr std::array<std::string_view, 5> names{"win", "pixel", "click", "bid", "impression"};
  return names.at(static_cast<std::size_t>(event));
}

Event event_named(std::string_view name) {
  for (const Event event : {Event::pixel, Event::click, Event::bid, Event::impression}) {
    if (name == name_of(event)) return event;
  }
  return Event::win;
}

std::string_view name_of(AdType type) {
  constexpr std::array<std::string_view, 4> names{"banner", "video", "native", "unknown"};
  return names.at(static_cast<std::size_t>(type));
}

AdType ad_type_named(std::string_view name) {
  for (const AdType type : {AdType::banner, AdType::video, AdType::native}) {
    if (name == name_of(type) || equal_ignoring_case(name, name_of(type))) return type;
  }
  return AdType::unknown;
}

std::string_view name_of(Gap::Cause cause) {
  return cause == Gap::Cause::expired ? "expired" : "rewritten";
}

}  // namespace crosstalk::wins
