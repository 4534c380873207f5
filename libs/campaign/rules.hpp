#pragma once

#include <absl/container/node_hash_map.h>

#include <vector>

#include "campaign/campaign.hpp"
#include "campaign/node.hpp"
#include "campaign/row.hpp"

namespace crosstalk::campaign {

// A table that links campaigns, banners or videos to their rules.
struct RuleLinks {
  RuleLinks(std::string_view name, const Table& table, Column owner)
      : source{name, table}, by_owner{source, owner} {}

  Source source;
  Index by_owner;
};

// Converts each row of `rtb_standards` once, when it is first used.
class Rules {
 public:
  explicit Rules(const Table& table) : source_{"rtb_standards", table}, by_id_{source_, "id"} {}

  // Appends the rules linked to `owner`. Their problems become the owner's.
  void add_linked(const Row& owner, const RuleLinks& links, std::vector<SharedNodes>& attributes);

 private:
  struct Rule {
    SharedNodes node;
    Problems problems;
  };
  struct Alternatives;

  const Rule& converted(std::size_t index);
  void gather(const Row& rule, Alternatives& alternatives) const;

  Source source_;
  Index by_id_;
  absl::node_hash_map<std::size_t, Rule> converted_;
};

}  // namespace crosstalk::campaign
