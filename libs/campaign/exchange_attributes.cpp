#include "campaign/exchange_attributes.hpp"

#include <map>

#include "campaign/node.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

using Members = std::map<std::string_view, Json>;

void add_adx(const Row& row, Members& members) {
  const std::string name = lower_case(row.text("name"));
  const std::string_view value = row.text("value");
  const Items items = items_of(value, word_separators);
  if (name == "click_thru_url") {
    members["adxClickThroughUrl"] = json(value);
  } else if (name == "tracking_url") {
    members["adxTrackingUrl"] = json(value);
  } else if (name == "vendor_type") {
    members["adxVendorType"] = json(items.size() == 1 ? parse_integer(items[0]).value_or(0) : 0);
  } else if (name == "attributes") {
    members["attributes"] = json_array(integers_of(row, "value", items));
  } else if (name == "categories") {
    const auto categories = without_repeats(integers_of(row, "value", items));
    // Declaring only one would get the ad past a publisher who excludes another.
    if (categories.size() > 1) row.reject("value", "has several categories; a bidder takes one");
    if (!categories.empty()) members["adxCategory"] = json(categories.front());
  }
}

JsonObject object_of(const Members& members) {
  JsonObject object;
  for (const auto& [name, value] : members) object.add(name, value);
  return object;
}

}  // namespace

ExchangeAttributes read_exchange_attributes(const Source& source, std::span<const std::size_t> rows,
                                            Problems& problems) {
  Members extensions;
  Members adx;
  bool is_adx = false;
  for (const std::size_t index : rows) {
    const Row row{source, index, problems};
    if (equal_ignoring_case(row.text("exchange"), "adx")) {
      is_adx = true;
      add_adx(row, adx);
    } else if (const auto value = row.cell("value"); value && !row.text("name").empty()) {
      extensions[row.text("name")] = json(*value);
    }
  }
  return {object_of(extensions), is_adx ? std::optional{object_of(adx)} : std::nullopt};
}

}  // namespace crosstalk::campaign
