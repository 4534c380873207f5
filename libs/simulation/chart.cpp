#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "simulation/study.hpp"

namespace crosstalk::simulation {
namespace {

constexpr double left = 56;
constexpr double right = 740;
constexpr double top = 64;
constexpr double bottom = 364;
constexpr std::array colours{"#0b62d6", "#d1342b", "#c77700", "#7a7f87"};

Duration tick_for(Duration length) {
  for (const Duration tick :
       std::array<Duration, 11>{5s, 15s, 30s, 1min, 2min, 5min, 15min, 30min, 1h, 3h, 6h}) {
    if (length / tick <= 10) return tick;
  }
  return 24h;
}

std::string time_text(Duration time, Duration tick) {
  if (tick >= 1h) return fmt::format("{} h", time / 1h);
  return tick >= 1min ? fmt::format("{} min", time / 1min) : fmt::format("{} s", time / 1s);
}

// Until Crosstalk has landed, and a little longer.
Duration time_shown(const Scenario& scenario, const Outcome& ours) {
  const auto landed = std::ranges::find_if(
      ours.curve, [&](const auto& point) { return point.spent >= 0.99 * ours.spent; });
  return std::min(scenario.length(), std::max(landed->time * 5 / 4, scenario.gone_in * 2));
}

}  // namespace

std::string chart(const Scenario& scenario, std::span<const Outcome> outcomes) {
  const Duration length = time_shown(scenario, outcomes.front());
  const double most = std::ranges::max(outcomes, {}, &Outcome::spent).spent;
  const double height = std::ceil(std::clamp(most, 1.01, 3.0) * 4) / 4;
  const auto x = [&](Duration time) {
    return left + (right - left) * std::min(time / (length * 1.0), 1.0);
  };
  const auto y = [&](double spent) {
    return bottom - (bottom - top) * std::min(spent / height, 1.0);
  };

  std::string svg =
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 770 396" font-family="sans-serif" font-size="12" fill="#333">)"
      "\n"
      R"(<rect width="770" height="396" fill="#fff"/>)";
  const auto add = [&svg]<typename... Values>(fmt::format_string<Values...> format,
                                              Values&&... values) {
    svg += '\n' + fmt::format(format, std::forward<Values>(values)...);
  };
  add(R"(<text x="{}" y="22" font-size="14">Share of the budget spent: {:.0f} impressions, {} notices</text>)",
      left, scenario.impressions, scenario.notices.name);
  for (int quarter = 0; quarter <= height * 4; ++quarter) {
    add(R"(<path d="M{} {:.1f}H{}" stroke="{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}%</text>)",
        left, y(quarter / 4.0), right, quarter == 4 ? "#333" : "#e4e6ea", left - 8,
        y(quarter / 4.0) + 4, quarter * 25);
  }
  const Duration tick = tick_for(length);
  for (Duration time{}; time <= length; time += tick) {
    add(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(time), bottom + 20,
        time_text(time, tick));
  }
  for (std::size_t index = outcomes.size(); index-- > 0;) {
    std::vector<std::string> points;
    for (const auto& [time, spent] : outcomes[index].curve) {
      std::string point = fmt::format("{:.0f},{:.0f}", x(time), y(spent));
      if (points.empty() || points.back() != point) points.push_back(std::move(point));
      if (time >= length) break;
    }
    add(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)",
        fmt::join(points, " "), colours.at(index));
    add(R"(<text x="{}" y="46" fill="{}">{}: {:.1f}%</text>)",
        left + 165 * static_cast<double>(index), colours.at(index), contender_names.at(index),
        100 * outcomes[index].spent);
  }
  return svg + "\n</svg>\n";
}

}  // namespace crosstalk::simulation
