#include "crawler/progress_json.hpp"

#include <nlohmann/json.hpp>

namespace crosstalk::crawler {

using Json = nlohmann::json;

Json json_of(const OutcomeCounts& counts) {
  Json json = Json::object();
  for (std::size_t outcome = 0; outcome < counts.size(); ++outcome) {
    if (counts[outcome] > 0)
      json[std::string{name_of(static_cast<adstxt::Outcome>(outcome))}] = counts[outcome];
  }
  return json;
}

Json json_of(const Pass::Progress& progress) {
  constexpr std::array phases{"reading", "fetching", "writing", "ended"};
  const auto or_null = [](const std::string& text) { return text.empty() ? Json{} : Json(text); };
  Json json{{"phase", phases.at(static_cast<std::size_t>(progress.phase))},
            {"started_at", epoch_ms(progress.started_at)},
            {"total", progress.total},
            {"done", progress.done},
            {"done_earlier", progress.done_earlier},
            {"outcomes", json_of(progress.outcomes)},
            {"read", Json::array()},
            {"written", Json::array()}};
  for (const Pass::Input& input : progress.inputs) {
    json["read"].push_back({{"store", input.store},
                            {"domains", input.domains},
                            {"skipped_rows", input.skipped},
                            {"error", or_null(input.error)}});
  }
  for (const auto& [store, delivered, error, has_ended] : progress.outputs) {
    json["written"].push_back({{"store", store},
                               {"domains", delivered.domains},
                               {"records", delivered.records},
                               {"refused_domains", delivered.refused},
                               {"first_refusal", or_null(delivered.first_refusal)},
                               {"error", or_null(error)}});
  }
  return json;
}

}  // namespace crosstalk::crawler
