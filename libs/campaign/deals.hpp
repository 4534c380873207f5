#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"

// A creative's `deals` column: "id:cpm,id:cpm".
namespace crosstalk::campaign {

// The views are into the column's text.
struct Deal {
  std::string_view text;
  std::string_view id;
  std::optional<Money> price;  // Per impression. Empty if `text` is not an id and a price.
};

std::vector<Deal> deals_in(std::string_view column);

// The column with only that deal's price changed, or nothing if it has no such deal.
std::optional<std::string> with_deal_price(std::string_view column, std::string_view id,
                                           Money price);

}  // namespace crosstalk::campaign
