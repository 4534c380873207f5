#include "campaign/rules.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>

#include "campaign/comparison.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

constexpr std::size_t or_depth_max = 32;
constexpr std::size_t or_rules_max = 1000;

bool is_or(const Row& rule) { return equal_ignoring_case(rule.text("operator"), "OR"); }

}  // namespace

// An OR and the ORs inside it, as the one flat list that a bidder can load.
struct Rules::Alternatives {
  Nodes nodes;
  absl::flat_hash_set<std::int64_t> seen;
  std::vector<std::int64_t> open;  // The ORs being read, outermost first.
};

void Rules::gather(const Row& rule, Alternatives& alternatives) const {
  auto& [nodes, seen, open] = alternatives;
  if (open.size() == or_depth_max) {
    rule.fail("operand", fmt::format("OR rules are nested more than {} deep", or_depth_max));
    return;
  }
  open.push_back(rule.id());
  bool names_a_rule = false;
  for (const std::int32_t id :
       integers_of(rule, "operand", items_of(rule.text("operand"), word_separators))) {
    const auto rows = by_id_.rows(id);
    if (rows.empty()) continue;  // One alternative fewer only narrows.
    names_a_rule = true;
    if (std::ranges::find(open, id) != open.end()) {
      rule.fail("operand", fmt::format("leads back to OR rule {}", id));
    } else if (seen.size() >= or_rules_max && !seen.contains(id)) {
      rule.fail("operand", fmt::format("an OR may hold at most {} rules", or_rules_max));
      break;
    } else if (seen.insert(id).second) {
      const Row child{source_, rows.front(), rule.problems()};
      if (is_or(child)) {
        gather(child, alternatives);
      } else {
        nodes.push_back(read_comparison(child));
        nodes.back().presence = Presence::required;
      }
    }
  }
  if (!names_a_rule) rule.reject("operand", "has no id of an existing rule");
  open.pop_back();
}

const Rules::Rule& Rules::converted(std::size_t index) {
  const auto [entry, is_new] = converted_.try_emplace(index);
  Rule& rule = entry->second;
  if (!is_new) return rule;

  const Row row{source_, index, rule.problems};
  Node node;
  if (is_or(row)) {
    Alternatives alternatives;
    gather(row, alternatives);
    node = any_of(alternatives.nodes, presence_of(row));
  } else {
    node = read_comparison(row);
  }
  if (rule.problems.empty()) rule.node = shared({&node, 1});
  return rule;
}

void Rules::add_linked(const Row& owner, const RuleLinks& links,
                       std::vector<SharedNodes>& attributes) {
  for (const std::size_t link : links.by_owner.rows(owner.id())) {
    const auto id = parse_number(links.source.at(link, "rtb_standard_id").value_or(""));
    if (!id) continue;
    const auto rows = by_id_.rows(*id);
    if (rows.empty()) {
      owner.fail("id", fmt::format("{} links it to rtb_standards row {}, which does not exist",
                                   links.source.name(), *id));
      continue;
    }
    const Rule& rule = converted(rows.front());
    add_problems(owner.problems(), rule.problems);
    attributes.push_back(rule.node);
  }
}

}  // namespace crosstalk::campaign
