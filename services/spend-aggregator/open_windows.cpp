#include "open_windows.hpp"

#include <algorithm>

#include "api/json.hpp"

namespace crosstalk::aggregator {
namespace {

using api::Json;

constexpr std::size_t sums_shown_max = 100;

Json describe(const windows::Window& window, const Format& format) {
  std::vector<std::pair<std::int64_t, const std::string*>> ranked;
  ranked.reserve(window.sums.size());
  for (const auto& [key, sum] : window.sums) ranked.emplace_back(sum.total.clamped(), &key);
  const std::span shown = std::span{ranked}.first(std::min(ranked.size(), sums_shown_max));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(shown), std::greater{});

  Json sums = Json::array();
  for (const auto& [rank, key] : shown) {
    const windows::Sum& sum = window.sums.at(*key);
    sums.push_back({{"key", *key},
                    {"sum", api::verbatim(format.text_of(sum.total))},
                    {"latest", windows::text_of(sum.latest)}});
  }
  return {{"start", windows::text_of(window.start)},
          {"end", windows::text_of(window.end)},
          {"keys", window.sums.size()},
          {"sums", std::move(sums)}};
}

}  // namespace

std::string describe_open_windows(const Job& job,
                                  const std::map<std::int32_t, const windows::Tumbler*>& tumblers) {
  Json partitions = Json::array();
  for (const auto& [index, tumbler] : tumblers) {
    const windows::Checkpoint checkpoint = tumbler->checkpoint();
    Json open = Json::array();
    for (const auto& [start, window] : tumbler->open()) {
      open.push_back(describe(window, *job.format));
    }
    const bool has_time = checkpoint.stream_time > WallTime{};
    partitions.push_back(
        {{"partition", index},
         {"next_offset", std::max<std::int64_t>(0, checkpoint.position)},
         {"replaying", tumbler->is_replaying()},
         {"stream_time", has_time ? Json(windows::text_of(checkpoint.stream_time)) : Json{}},
         {"open", std::move(open)}});
  }
  return api::dump({{"input", job.input.name},
                    {"output", job.output.name},
                    {"window_ms", job.rules.size.count()},
                    {"grace_ms", job.rules.grace.count()},
                    {"partitions", std::move(partitions)}});
}

}  // namespace crosstalk::aggregator
