#include "campaign/campaign.hpp"

namespace crosstalk::campaign {
namespace {

void append_attributes(std::string& out, const std::vector<SharedNodes>& attributes) {
  out += R"(,"attributes":[)";
  for (const SharedNodes& nodes : attributes) {
    if (nodes.json().empty()) continue;
    if (out.back() != '[') out += ',';
    out += nodes.json();
  }
  out += ']';
}

// A little too much, so that the text is copied once however long it is.
std::size_t room_for(const auto& part) {
  std::size_t size = part.json_members.size() + 64;
  for (const SharedNodes& nodes : part.attributes) size += nodes.json().size() + 1;
  return size;
}

}  // namespace

Prices configured_prices(const Campaign& campaign) {
  Prices prices;
  prices.reserve(campaign.creatives.size());
  for (const Creative& creative : campaign.creatives) prices.emplace_back(creative.price);
  return prices;
}

std::string to_json(const Campaign& campaign, const Prices& prices) {
  std::size_t room = room_for(campaign);
  for (const Creative& creative : campaign.creatives) room += room_for(creative);
  std::string out;
  out.reserve(room);

  out += '{';
  out += campaign.json_members;
  append_attributes(out, campaign.attributes);
  out += R"(,"creatives":[)";
  bool is_adx = false;
  for (std::size_t index = 0; index < campaign.creatives.size(); ++index) {
    if (!prices.at(index)) continue;
    const Creative& creative = campaign.creatives[index];
    is_adx = is_adx || creative.is_adx;
    out += out.back() == '[' ? "{" : ",{";
    out += creative.json_members;
    append_attributes(out, creative.attributes);
    out += R"(,"price":)";
    out += prices[index]->cpm_text();
    out += '}';
  }
  out += is_adx ? R"(],"isAdx":true})" : R"(],"isAdx":false})";
  return out;
}

CampaignTerms terms_of(const Campaign& campaign) {
  CampaignTerms terms{.id = campaign.id,
                      .limits = campaign.limits,
                      .pacing = campaign.pacing,
                      .schedule = campaign.schedule,
                      .is_shared = campaign.is_shared};
  terms.creatives.reserve(campaign.creatives.size());
  for (const Creative& creative : campaign.creatives) {
    terms.creatives.push_back({.id = creative.id,
                               .kind = creative.kind,
                               .highest_price = creative.highest_price,
                               .limits = creative.limits,
                               .has_deals = creative.has_deals});
  }
  return terms;
}

}  // namespace crosstalk::campaign
