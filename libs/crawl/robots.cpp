#include "crawl/robots.hpp"

#include <utility>

#include "adstxt/blanks.hpp"
#include "core/text.hpp"
#include "crawl/lines.hpp"

namespace crosstalk::crawl {
namespace {

constexpr std::size_t hosts_max = 64;

// "*" stands for any text, and a final "$" for the end.
bool matches(std::string_view pattern, std::string_view target) {
  const bool anchored = pattern.ends_with('$');
  const auto pieces = split(pattern.substr(0, pattern.size() - (anchored ? 1 : 0)), '*');
  if (!target.starts_with(pieces.front())) return false;
  target.remove_prefix(pieces.front().size());
  for (std::size_t piece = 1; piece < pieces.size(); ++piece) {
    if (anchored && piece + 1 == pieces.size()) return target.ends_with(pieces[piece]);
    const std::size_t at = target.find(pieces[piece]);
    if (at == target.npos) return false;
    target.remove_prefix(at + pieces[piece].size());
  }
  return !anchored || target.empty();
}

}  // namespace

Robots::Robots(std::string_view text, std::string_view product) {
  std::vector<Rule> for_anybody;
  bool is_named = false;
  bool group_is_ours = false;
  bool group_is_anybodys = false;
  bool group_has_rules = false;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    line = line.substr(0, line.find('#'));
    const std::size_t colon = line.find(':');
    if (colon == line.npos) continue;
    const std::string name = lower_case(adstxt::trim_blanks(line.substr(0, colon)));
    const std::string_view value = trim(line.substr(colon + 1));
    if (name == "user-agent") {
      if (std::exchange(group_has_rules, false)) group_is_ours = group_is_anybodys = false;
      group_is_ours |= equal_ignoring_case(value.substr(0, value.find('/')), product);
      group_is_anybodys |= value == "*";
      is_named |= group_is_ours;
    } else if (name == "allow" || name == "disallow") {
      group_has_rules = true;
      if (value.empty()) continue;
      const Rule rule{decode_url(value), name == "allow"};
      if (group_is_ours) rules_.push_back(rule);
      if (group_is_anybodys) for_anybody.push_back(rule);
    }
  }
  if (!is_named) rules_ = std::move(for_anybody);
}

bool Robots::allows(std::string_view target) const {
  const std::string decoded = decode_url(target);
  std::pair<std::size_t, bool> longest{0, true};  // Of two that are as long, Allow wins.
  for (const Rule& rule : rules_) {
    if (matches(rule.pattern, decoded))
      longest = std::max(longest, {rule.pattern.size(), rule.allows});
  }
  return longest.second;
}

void RobotsCache::add(const std::string& host, std::string_view text, WallTime now) {
  if (hosts_.size() >= hosts_max) hosts_.clear();
  hosts_.insert_or_assign(host, std::pair{now, Robots{text, product_}});
}

const Robots* RobotsCache::find(const std::string& host, WallTime now) const {
  const auto found = hosts_.find(host);
  return found == hosts_.end() || now - found->second.first > 24h ? nullptr : &found->second.second;
}

}  // namespace crosstalk::crawl
