#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "campaign/campaign.hpp"
#include "campaign/json.hpp"
#include "campaign/row.hpp"
#include "campaign/typed_text.hpp"

namespace crosstalk::campaign {

// Whether a request that lacks the field fails the test or passes it.
enum class Presence { required, optional };

// One test that a bidder applies to a bid request.
struct Node {
  std::string name;
  std::string_view path;  // Dotted.
  std::string_view op;
  Json value;
  Presence presence = Presence::required;
};

using Nodes = std::vector<Node>;

void append_json(std::string& out, const Node& node);
SharedNodes shared(std::span<const Node> nodes);

// As shared(), but equal nodes are held once: most creatives have one of a few sets.
class NodePool {
 public:
  SharedNodes share(std::span<const Node> nodes);

 private:
  std::unordered_map<std::string_view, SharedNodes> known_;
};

// Passes if one of `children` does. They must not be ORs, on which the bidder throws.
Node any_of(std::span<const Node> children, Presence presence);

// A circle on the map, as INRANGE takes it. Nothing if a number is out of range.
std::optional<Json> circle(double latitude, double longitude, double metres);

// With "iab1" spelt "IAB1", as requests have it.
Json categories_json(const Items& categories);

// The items of a list of allowed values. One that has text but no item is a problem: without its
// node, everything would be allowed.
Items allowed_items(const Row& row, Column column, std::string_view separators);

// An item that is not a whole number is a problem.
std::vector<std::int32_t> integers_of(const Row& row, Column column, const Items& items);
std::vector<std::int32_t> without_repeats(const std::vector<std::int32_t>& numbers);

}  // namespace crosstalk::campaign
