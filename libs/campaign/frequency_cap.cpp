#include "campaign/frequency_cap.hpp"

#include <algorithm>
#include <limits>

#include "campaign/request_path.hpp"

namespace crosstalk::campaign {

struct FrequencyCap::Columns {
  Column spec;
  Column count;
  Column period;
};

// The campaign's period is in seconds whatever its unit says, as it is for the bidder.
void FrequencyCap::add_campaign(const Row& row) {
  add(row,
      {optional_column("frequency_spec"), optional_column("frequency_count"),
       optional_column("frequency_expire")},
      1, row.cell(optional_column("frequency_interval_type")));
}

void FrequencyCap::add_creative(const Row& row) {
  add(row, {"frequency_spec", "frequency_count", "frequency_expire"}, 60, "minutes");
}

void FrequencyCap::add(const Row& row, const Columns& columns, std::int64_t period_unit_s,
                       std::optional<std::string_view> unit_name) {
  const auto count = row.count(columns.count);
  const std::int64_t period_s = row.count(columns.period).value_or(0) * period_unit_s;
  // The form fills in the spec by itself, so only the numbers show that a cap is wanted.
  if (count == 0 || (!count && period_s == 0)) return;

  const Items specs = items_of(row.text(columns.spec), word_separators);
  const auto missing = [&](Column column) { row.fail(column, "is needed for the frequency cap"); };
  if (!count) return missing(columns.count);
  if (period_s == 0) return missing(columns.period);
  if (specs.empty()) return missing(columns.spec);
  if (period_s > std::numeric_limits<std::int32_t>::max()) {
    return row.reject(columns.period, "is longer than the 68 years that a bidder can count");
  }
  Items paths;
  for (const std::string_view spec : specs) {
    const auto path = request_path(row, columns.spec, spec);
    if (!path) return;
    paths.push_back(*path);
  }

  if (paths_.empty()) {
    paths_ = std::move(paths);
    count_ = *count;
  } else if (!std::ranges::is_permutation(paths, paths_)) {
    return row.reject(columns.spec, "differs from another cap of the campaign, which counts by " +
                                        excerpt(paths_.front()) + "; a bidder can keep only one");
  }
  count_ = std::min(count_, *count);
  if (period_s > period_s_) {
    period_s_ = static_cast<std::int32_t>(period_s);
    unit_name_ = unit_name;
  }
}

std::optional<Json> FrequencyCap::to_json() const {
  if (paths_.empty()) return std::nullopt;
  return json(JsonObject{}
                  .add("capSpecification", json_array(paths_))
                  .add("capFrequency", count_)
                  .add("capTimeout", period_s_)
                  .add_if("capTimeUnit", unit_name_));
}

}  // namespace crosstalk::campaign
