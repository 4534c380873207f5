#include "campaign/size.hpp"

#include <vector>

#include "campaign/typed_text.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

// The bidder reads -1 as "any".
struct Pixels {
  std::int32_t least = -1;
  std::int32_t most = -1;
};

Json dimension(Pixels x, Pixels y) {
  return json(JsonObject{}
                  .add("leftX", x.least)
                  .add("rightX", x.most)
                  .add("leftY", y.least)
                  .add("rightY", y.most));
}

std::optional<Pixels> range_in(const Row& row, Column column) {
  const std::string_view text = row.text(column);
  if (text.empty()) return std::nullopt;
  const Items ends = split(text, '-');
  const auto least = parse_integer(ends.front());
  const auto most = parse_integer(ends.back());
  if (ends.size() <= 2 && least && most && *least <= *most) return Pixels{*least, *most};
  row.reject(column, "is not a range of pixels such as 300-320");
  return std::nullopt;
}

// "300 X 250" and "300×250" as "300x250".
std::string with_plain_crosses(std::string_view list) {
  constexpr std::string_view times = "\u00d7";
  std::string out;
  while (!list.empty()) {
    const std::size_t size = list.starts_with(times) ? times.size() : 1;
    const char c = list.front();
    list.remove_prefix(size);
    if (size > 1 || c == 'x' || c == 'X' || c == '*') {
      out.resize(out.find_last_not_of(' ') + 1);
      out += 'x';
    } else if (c != ' ' || !out.ends_with('x')) {
      out += c;
    }
  }
  return out;
}

std::vector<Json> listed_sizes(const Row& row) {
  constexpr Column column = "width_height_list";
  const std::string list = with_plain_crosses(row.text(column));
  std::vector<Json> sizes;
  for (const std::string_view size : items_of(list, word_separators)) {
    const Items sides = split(size, 'x');
    const std::int32_t width = parse_integer(sides.front()).value_or(0);
    const std::int32_t height = parse_integer(sides.back()).value_or(0);
    if (sides.size() != 2 || width <= 0 || height <= 0) {
      sizes.clear();
      break;
    }
    sizes.push_back(dimension({width, width}, {height, height}));
  }
  if (sizes.empty() && !list.empty()) row.reject(column, "is not a list such as 300x250,728x90");
  return sizes;
}

}  // namespace

void add_size(const Row& row, Column width, Column height, JsonObject& creative) {
  const std::int32_t exact_width = row.count(width).value_or(0);
  const std::int32_t exact_height = row.count(height).value_or(0);
  if (exact_width > 0 && exact_height > 0) {
    creative.add("w", exact_width).add("h", exact_height);
    return;
  }
  const auto widths = range_in(row, "width_range");
  const auto heights = range_in(row, "height_range");
  const std::vector<Json> dimensions =
      widths || heights
          ? std::vector{dimension(widths.value_or(Pixels{}), heights.value_or(Pixels{}))}
          : listed_sizes(row);
  if (!dimensions.empty()) creative.add("dimensions", json_array(dimensions));
}

}  // namespace crosstalk::campaign
