#include "campaign/blocklists.hpp"

#include "campaign/typed_text.hpp"

namespace crosstalk::campaign {
namespace {

// Users' text cannot hold this, since its quotes are escaped.
constexpr std::string_view before_name = R"("op":"NOT_MEMBER","value":")";

void add_blocklists(const std::vector<SharedNodes>& attributes, std::set<std::string>& names) {
  for (const SharedNodes& nodes : attributes) {
    std::string_view rest = nodes.json();
    for (auto at = rest.find(before_name); at != std::string_view::npos;
         at = rest.find(before_name)) {
      rest.remove_prefix(at + before_name.size());
      if (names_a_list(rest)) names.emplace(rest.substr(0, rest.find('"')));
    }
  }
}

}  // namespace

std::set<std::string> blocklists_of(const Campaign& campaign) {
  std::set<std::string> names;
  add_blocklists(campaign.attributes, names);
  for (const Creative& creative : campaign.creatives) add_blocklists(creative.attributes, names);
  return names;
}

}  // namespace crosstalk::campaign
