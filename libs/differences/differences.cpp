#include "differences/differences.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/json.hpp"
#include "elastic/sums.hpp"

namespace crosstalk::differences {
namespace {

using api::Json;

constexpr const char* list_source = "users-database";
constexpr const char* absent = "absent";
constexpr std::size_t shown_size_max = 200;

using Members = std::map<std::string, std::vector<Json>>;

// The order of nodes and of creatives means nothing, so both go by their names.
void collect(const Json& owner, const std::string& prefix, Members& members) {
  for (const auto& [name, value] : owner.items()) {
    if (name == "attributes") {
      for (const Json& node : value)
        members[prefix + "rule " + node.value("name", "")].push_back(node);
    } else if (name == "creatives" && prefix.empty()) {
      for (const Json& creative : value) {
        collect(creative, fmt::format("creative {} ", creative.value("impid", "")), members);
      }
    } else if (!value.is_null()) {
      members[prefix + name].push_back(value);
    }
  }
}

std::string show(const std::vector<Json>& values) {
  if (values.empty()) return absent;
  return api::dump(values.size() == 1 ? values.front() : Json(values));
}

// Of long values, the part where they begin to differ.
void shorten(std::string& ours, std::string& theirs) {
  if (std::max(ours.size(), theirs.size()) <= shown_size_max) return;
  const std::size_t same = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
  const std::size_t start = same - std::min(same, shown_size_max / 2);
  for (std::string* text : {&ours, &theirs}) {
    *text = fmt::format("{}{}{}", start > 0 ? "..." : "", text->substr(start, shown_size_max),
                        text->size() > start + shown_size_max ? "..." : "");
  }
}

void compare(const std::string& campaign, const Json& ours, const Json& theirs,
             Differences& found) {
  Members own;
  Members other;
  collect(ours, "", own);
  collect(theirs, "", other);
  for (const auto& [subject, values] : other) own.try_emplace(subject);
  for (const auto& [subject, values] : own) {
    if (std::ranges::is_permutation(values, other[subject])) continue;
    Difference& added = found.emplace_back(
        Difference{campaign, list_source, subject, show(values), show(other[subject])});
    shorten(added.ours, added.theirs);
  }
}

}  // namespace

Differences from_list(const Campaigns& ours, std::string_view list) try {
  const Json parsed = Json::parse(list);
  std::map<std::string, const Json*> theirs;
  for (const Json& campaign : parsed.get_ref<const Json::array_t&>()) {
    theirs[campaign.at("adId")] = &campaign;
  }
  Differences found;
  for (const auto& [id, campaign] : ours) {
    if (campaign.json.empty()) continue;
    if (theirs.contains(id)) {
      compare(id, Json::parse(campaign.json), *theirs[id], found);
    } else if (campaign.reason.empty()) {
      found.push_back({id, list_source, "campaign", "runs", absent});
    }
  }
  return found;
} catch (const Json::exception&) {
  throw std::runtime_error{"users-database is not a list of campaigns"};
}

Differences from_bidder(const Campaigns& ours, const std::string& bidder,
                        const std::set<std::string>& bids_on) {
  const std::string source = "bidder " + bidder;
  Differences found;
  for (const auto& [id, campaign] : ours) {
    if (campaign.reason.empty() && !bids_on.contains(id)) {
      found.push_back({id, source, "campaign", "runs", "does not run"});
    }
  }
  for (const std::string& id : bids_on) {
    const auto own = ours.find(id);
    const std::string reason = own == ours.end() ? "Not of this region" : own->second.reason;
    if (!reason.empty()) found.push_back({id, source, "campaign", reason, "runs"});
  }
  return found;
}

Differences from_index(const std::string& campaign, const budget::Spend& ours,
                       const budget::Spend& theirs) {
  Differences found;
  const auto check = [&](const char* subject, Money own, Money other) {
    if (std::abs((own - other).nanos()) <= elastic::rounding_of(other).nanos()) return;
    found.push_back({campaign, "Elasticsearch", subject, own.text(), other.text()});
  };
  check("total spend", ours.total, theirs.total);
  check("daily spend", ours.daily, theirs.daily);
  check("hourly spend", ours.hourly, theirs.hourly);
  return found;
}

}  // namespace crosstalk::differences
