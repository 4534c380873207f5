#include "campaign_file/export.hpp"

#include <algorithm>
#include <ranges>

namespace crosstalk::campaign_file {
namespace {

// What a reader looks for first. Other columns follow in their table's order.
constexpr std::array<std::string_view, 6> leading_columns{"id",     "exchange", "name",
                                                          "status", "regions",  "target_id"};

void add_list(Node& parent, std::string_view key, std::vector<Node> items) {
  if (items.empty()) return;
  parent.items.push_back({.kind = Node::list, .key = std::string{key}, .items = std::move(items)});
}

class Describer {
 public:
  explicit Describer(const Sheets& sheets) : sheets_{sheets} {}

  Node node_of(const Section& section, const Item& item) const {
    Node node = node_of(section, section.table, item.record);
    std::vector<Node> rules;
    rules.reserve(item.rules.size());
    for (const std::int64_t rule : item.rules) {
      rules.push_back({.kind = Node::number, .value = std::to_string(rule)});
    }
    add_list(node, "rules", std::move(rules));
    std::vector<Node> attributes;
    attributes.reserve(item.attributes.size());
    for (const Record& attribute : item.attributes) {
      attributes.push_back(node_of(section, attributes_table, attribute));
    }
    add_list(node, attributes_table, std::move(attributes));
    return node;
  }

 private:
  Node node_of(const Section& section, std::string_view table, const Record& record) const {
    Node node{.kind = Node::map};
    for (const Column& column : sheets_.at(std::string{table}).columns) {
      if (const Cell cell = cell_of(record, column.name)) {
        node.items.push_back({column.is_number() ? Node::number : Node::text, column.name, *cell});
      } else if (is_spend_limit(section, column.name)) {
        node.items.push_back({Node::null, column.name});
      }
    }
    for (const std::string_view name : leading_columns | std::views::reverse) {
      const auto found = std::ranges::find(node.items, name, &Node::key);
      if (found != node.items.end()) std::rotate(node.items.begin(), found, found + 1);
    }
    return node;
  }

  const Sheets& sheets_;
};

}  // namespace

Node describe(const Sheets& sheets) {
  const Describer describer{sheets};
  std::map<std::string_view, std::map<std::int64_t, Node>> lists;
  for (const Section& section : sections) {
    auto& campaigns = lists[campaigns_section.key];
    std::map<std::int64_t, std::vector<Node>> by_campaign;
    for (auto& [id, item] : items_of(sheets, section)) {
      const std::int64_t campaign = id_in(item.record, "campaign_id");
      if (section.is_creative && campaigns.contains(campaign)) {
        item.record.erase("campaign_id");
        by_campaign[campaign].push_back(describer.node_of(section, item));
      } else {
        lists[section.key][id] = describer.node_of(section, item);
      }
    }
    for (auto& [id, nodes] : by_campaign) add_list(campaigns[id], section.key, std::move(nodes));
  }

  Node root{.kind = Node::map,
            .items = {{Node::number, "version", std::to_string(format_version)}}};
  for (const Section& section : sections) {
    std::vector<Node> nodes;
    for (auto& [id, node] : lists[section.key]) nodes.push_back(std::move(node));
    add_list(root, section.key, std::move(nodes));
  }
  return root;
}

}  // namespace crosstalk::campaign_file
