#include "campaign/deals.hpp"

#include <algorithm>

#include "campaign/typed_text.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {

std::vector<Deal> deals_in(std::string_view column) {
  std::vector<Deal> deals;
  for (const std::string_view text : items_of(column, ",;\r\n")) {
    // The id may have colons of its own.
    const std::size_t colon = std::min(text.rfind(':'), text.size());
    const std::string_view id = trim(text.substr(0, colon));
    const auto price = Money::parse_cpm(trim(text.substr(std::min(colon + 1, text.size()))));
    deals.push_back({text, id, id.empty() || price < Money{} ? std::nullopt : price});
  }
  return deals;
}

std::optional<std::string> with_deal_price(std::string_view column, std::string_view id,
                                           Money price) {
  std::optional<std::string> changed;
  std::vector<Deal> deals = deals_in(column);
  std::ranges::reverse(deals);  // From the end, so that the places of the others hold.
  for (const Deal& deal : deals) {
    if (deal.id != id) continue;
    if (!changed) changed = column;
    changed->replace(deal.text.data() - column.data(), deal.text.size(),
                     std::string{id} + ':' + price.cpm_text());
  }
  return changed;
}

}  // namespace crosstalk::campaign
