#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "campaign/json.hpp"
#include "campaign/row.hpp"
#include "campaign/typed_text.hpp"

namespace crosstalk::campaign {

// A bidder has one cap for a whole campaign. This is the loosest one that keeps every cap added:
// the lowest count, in the longest period.
class FrequencyCap {
 public:
  void add_campaign(const Row& row);
  void add_creative(const Row& row);

  std::optional<Json> to_json() const;

 private:
  struct Columns;
  void add(const Row& row, const Columns& columns, std::int64_t period_unit_s,
           std::optional<std::string_view> unit_name);

  Items paths_;  // Empty until a cap is added.
  std::int32_t count_ = 0;
  std::int32_t period_s_ = 0;
  std::optional<std::string_view> unit_name_;
};

}  // namespace crosstalk::campaign
