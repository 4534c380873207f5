#include "campaign/node.hpp"

#include <absl/container/flat_hash_set.h>

#include <cmath>

#include "core/text.hpp"

namespace crosstalk::campaign {

void append_json(std::string& out, const Node& node) {
  out += R"({"name":)";
  append_json(out, node.name);
  out += R"(,"op":)";
  append_json(out, node.op);
  out += R"(,"value":)";
  append_json(out, node.value);
  out += R"(,"notPresentOk":)";
  append_json(out, node.presence == Presence::optional);
  out += R"(,"bidRequestValues":)";
  append_json(out, json_array(node.path.empty() ? Items{} : split(node.path, '.')));
  out += '}';
}

SharedNodes shared(std::span<const Node> nodes) {
  if (nodes.empty()) return {};
  std::string out;
  for (const Node& node : nodes) {
    if (!out.empty()) out += ',';
    append_json(out, node);
  }
  out.shrink_to_fit();
  return SharedNodes{std::move(out)};
}

SharedNodes NodePool::share(std::span<const Node> nodes) {
  const SharedNodes made = shared(nodes);
  return known_.try_emplace(made.json(), made).first->second;
}

Node any_of(std::span<const Node> children, Presence presence) {
  return {"ortest", "", "OR", json_array(children), presence};
}

std::optional<Json> circle(double latitude, double longitude, double metres) {
  if (std::abs(latitude) > 90 || std::abs(longitude) > 180 || metres <= 0) return std::nullopt;
  return json(JsonObject{}.add("lat", latitude).add("lon", longitude).add("range", metres));
}

Json categories_json(const Items& categories) {
  std::vector<std::string> spelt(categories.begin(), categories.end());
  for (std::string& category : spelt) {
    if (equal_ignoring_case(category.substr(0, 3), "IAB")) category = upper_case(category);
  }
  return json_array(spelt);
}

Items allowed_items(const Row& row, Column column, std::string_view separators) {
  const std::string_view list = row.text(column);
  Items items = items_of(list, separators);
  if (items.empty() && !list.empty()) row.reject(column, "has no items; clear it to allow all");
  return items;
}

std::vector<std::int32_t> integers_of(const Row& row, Column column, const Items& items) {
  std::vector<std::int32_t> numbers;
  for (const std::string_view item : items) {
    if (const auto number = parse_integer(item)) {
      numbers.push_back(*number);
    } else {
      row.fail(column, excerpt(item) + " is not a whole number of at most 32 bits");
    }
  }
  return numbers;
}

std::vector<std::int32_t> without_repeats(const std::vector<std::int32_t>& numbers) {
  absl::flat_hash_set<std::int32_t> seen;
  std::vector<std::int32_t> distinct;
  for (const std::int32_t number : numbers) {
    if (seen.insert(number).second) distinct.push_back(number);
  }
  return distinct;
}

}  // namespace crosstalk::campaign
