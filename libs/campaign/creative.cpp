#include "campaign/creative.hpp"

#include <algorithm>

#include "campaign/content.hpp"
#include "campaign/deals.hpp"
#include "campaign/exchange_attributes.hpp"
#include "campaign/markup.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

struct Layout {
  std::string_view name;
  Table Tables::* table;
  std::string_view links_name;
  Table Tables::* links;
  Column foreign_key;
};

Layout layout_of(CreativeKind kind) {
  if (kind == CreativeKind::banner) {
    return {"banners", &Tables::banners, "banners_rtb_standards", &Tables::banners_rtb_standards,
            "banner_id"};
  }
  return {"banner_videos", &Tables::banner_videos, "banner_videos_rtb_standards",
          &Tables::banner_videos_rtb_standards, "banner_video_id"};
}

// For a creative, unlike a campaign, 0 means no limit.
std::optional<Money> limit(const Row& row, Column column) {
  const auto amount = row.amount(column);
  return amount == Money{} ? std::nullopt : amount;
}

void add_deals(const Row& row, std::optional<Money> bid_max, Creative& creative,
               JsonObject& members) {
  std::vector<Json> deals;
  for (const auto& [deal, id, price] : deals_in(row.text("deals"))) {
    if (!price) {
      row.fail("deals", excerpt(deal) + " is not an id and a CPM, such as deal-1:2.5");
      continue;
    }
    if (const auto objection = objection_to(*price, bid_max)) {
      row.fail("deals", excerpt(deal) + ' ' + *objection);
    }
    deals.push_back(json(JsonObject{}.add("id", id).add("price", Json{price->cpm_text()})));
    creative.highest_price = std::max(creative.highest_price, *price);
  }
  creative.has_deals = !deals.empty();
  if (creative.has_deals) members.add("deals", json_array(deals));
}

}  // namespace

std::optional<std::string> objection_to(Money price, std::optional<Money> bid_max) {
  if (!bid_max || price <= *bid_max) return std::nullopt;
  return "is above the highest allowed bid, a CPM of " + bid_max->cpm_text() +
         " (budget.bid_max_cpm)";
}

Creatives::Creatives(CreativeKind kind, const Tables& tables, const Site& site, Targets& targets,
                     Rules& rules)
    : kind_{kind},
      bid_max_{site.bid_max},
      source_{layout_of(kind).name, tables.*layout_of(kind).table},
      by_campaign_{source_, "campaign_id", Index::Order::by_id},
      links_{layout_of(kind).links_name, tables.*layout_of(kind).links,
             layout_of(kind).foreign_key},
      exchange_attributes_{"exchange_attributes", tables.exchange_attributes},
      exchange_attributes_by_creative_{exchange_attributes_, layout_of(kind).foreign_key,
                                       Index::Order::by_id},
      targets_{targets},
      rules_{rules} {}

void Creatives::add_all(const Row& campaign, std::vector<Creative>& creatives, FrequencyCap& cap) {
  for (const std::size_t index : by_campaign_.rows(campaign.id())) {
    const Row row{source_, index, campaign.problems()};
    creatives.push_back(read(row, campaign));
    if (creatives.back().active) cap.add_creative(row);
  }
}

Creative Creatives::read(const Row& row, const Row& campaign) {
  const Money price = row.price("bid_ecpm").value_or(Money{});
  const std::string_view status = trim(row.cell(optional_column("status")).value_or("Active"));
  Creative creative{.id = std::to_string(row.id()),
                    .kind = kind_,
                    .price = price,
                    .highest_price = price,
                    .active = equal_ignoring_case(status, "Active"),
                    .limits = {.total = limit(row, "total_basket_value"),
                               .daily = limit(row, "daily_budget"),
                               .hourly = limit(row, "hourly_budget")},
                    .flight = row.flight("interval_start", "interval_end")};

  // One that is not active never reaches a bidder.
  const std::optional<Money> bid_max = creative.active ? bid_max_ : std::nullopt;
  if (const auto objection = objection_to(price, bid_max)) row.reject("bid_ecpm", *objection);

  JsonObject members;
  members.add("impid", creative.id).add("cur", "USD").add("weight", 1).add("status", status);
  Nodes nodes;
  if (kind_ == CreativeKind::banner) {
    add_banner_content(row, members, nodes);
  } else {
    add_video_content(row, members);
  }
  add_deals(row, bid_max, creative, members);
  const auto [extensions, adx] = read_exchange_attributes(
      exchange_attributes_, exchange_attributes_by_creative_.rows(row.id()), row.problems());
  members.add("extensions", extensions).add_if("adxCreativeExtensions", adx);
  creative.is_adx = adx.has_value();
  creative.json_members = with_price(members.members(), price);

  if (row.flag(optional_column("interstitial"))) {
    nodes.push_back({"interstitial", "imp.0.instl", "EQUALS", json(1)});
  }
  creative.attributes.push_back(own_nodes_.share(nodes));
  if (const Target* target = targets_.of(row);
      target != nullptr && row.key("target_id") != campaign.key("target_id")) {
    creative.attributes.push_back(target->nodes);
    creative.flight = creative.flight.within(target->flight);
  }
  rules_.add_linked(row, links_, creative.attributes);
  return creative;
}

}  // namespace crosstalk::campaign
