#include "campaign/compile.hpp"

#include <algorithm>

#include "campaign/creative.hpp"
#include "campaign/day_part.hpp"
#include "campaign/frequency_cap.hpp"
#include "campaign/pacing.hpp"
#include "campaign/rules.hpp"
#include "campaign/target.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

// The bidder's own default, which its limiter needs.
constexpr std::int32_t assigned_spend_rate = 16667;

Nodes own_nodes(const Row& row) {
  Nodes nodes;
  std::vector<std::string> exchanges;
  for (const std::string_view name : allowed_items(row, "exchanges", word_separators)) {
    exchanges.push_back(lower_case(name));
  }
  if (!exchanges.empty())
    nodes.push_back({"exchanges", "exchange", "MEMBER", json_array(exchanges)});

  const Items blocked = items_of(row.text(optional_column("bcat")), word_separators);
  if (!blocked.empty()) {
    nodes.push_back(
        {"bcat", "bcat", "NOT_INTERSECTS", categories_json(blocked), Presence::optional});
  }
  return nodes;
}

Table::Cell ad_domain(const Row& row) {
  if (!row.cell("ad_domain")) return std::nullopt;
  const std::string_view domain = row.text("ad_domain");
  // The bidder pastes it into its JSON replies as it is.
  if (json(domain).text.find('\\') != std::string::npos) {
    row.reject("ad_domain", "has a quote, backslash or control character");
  }
  return domain;
}

bool names_another_region(const Row& row, std::string_view region) {
  return std::ranges::any_of(items_of(row.text("regions"), word_separators),
                             [&](std::string_view item) { return !serves(item, region); });
}

class Compiler {
 public:
  Compiler(const Tables& tables, const Site& site)
      : site_{site},
        targets_{tables.targets},
        rules_{tables.rtb_standards},
        links_{"campaigns_rtb_standards", tables.campaigns_rtb_standards, "campaign_id"},
        banners_{CreativeKind::banner, tables, site, targets_, rules_},
        videos_{CreativeKind::video, tables, site, targets_, rules_},
        pacings_{"crosstalk_pacing", tables.crosstalk_pacing},
        pacings_by_campaign_{pacings_, "id"} {}

  void read(const Row& row, Campaign& campaign) {
    campaign.id = std::to_string(row.id());
    campaign.name = row.cell("name").value_or("");
    campaign.runnable = row.text("status") == "runnable";
    if (constexpr Column deleted = optional_column("deleted_at"); row.time(deleted)) {
      row.fail(deleted, "is set, so the campaign counts as deleted");
    }
    // Without a total or an end, a campaign does not run.
    campaign.limits = {.total = row.amount("total_budget").value_or(Money{}),
                       .daily = row.amount("budget_limit_daily"),
                       .hourly = row.amount("budget_limit_hourly")};
    campaign.pacing = pacing_of(row);
    campaign.is_shared = names_another_region(row, site_.region);
    Flight flight = row.flight("activate_time", "expire_time");
    if (flight.end == WallTime::max()) flight.end = from_epoch_ms(0);

    if (const Target* target = targets_.of(row)) {
      campaign.has_target = true;
      flight = flight.within(target->flight);
      campaign.attributes.push_back(target->nodes);
    }
    campaign.schedule = {flight.start, flight.end, read_day_part(row)};
    campaign.attributes.push_back(own_nodes_.share(own_nodes(row)));
    rules_.add_linked(row, links_, campaign.attributes);

    FrequencyCap cap;
    cap.add_campaign(row);
    banners_.add_all(row, campaign.creatives, cap);
    videos_.add_all(row, campaign.creatives, cap);

    campaign.json_members = JsonObject{}
                                .add("adId", campaign.id)
                                .add_if("name", row.cell("name"))
                                .add_if("adomain", ad_domain(row))
                                .add("owner", site_.owner)
                                .add("date", Json{"[]"})
                                .add("forensiq", row.flag("forensiq"))
                                .add("assignedSpendRate", assigned_spend_rate)
                                .add_if("frequencyCap", cap.to_json())
                                .members();
  }

 private:
  Pacing pacing_of(const Row& campaign) const {
    const auto found = pacings_by_campaign_.rows(campaign.id());
    if (found.empty()) return Pacing::fast;
    const Row row{pacings_, found.front(), campaign.problems()};
    const auto pacing = parse_pacing(row.text("pacing"));
    if (!pacing) row.reject("pacing", "is not " + std::string{pacing_choices});
    return pacing.value_or(Pacing::fast);
  }

  const Site& site_;
  Targets targets_;
  Rules rules_;
  RuleLinks links_;
  Creatives banners_;
  Creatives videos_;
  Source pacings_;
  Index pacings_by_campaign_;
  NodePool own_nodes_;
};

}  // namespace

bool serves(std::string_view regions, std::string_view region) {
  return std::ranges::any_of(items_of(regions, word_separators), [&](std::string_view item) {
    return equal_ignoring_case(item, trim(region));
  });
}

void compile(const Tables& tables, const Site& site,
             const std::function<void(const Campaign&)>& take) {
  Compiler compiler{tables, site};
  const Source source{"campaigns", tables.campaigns};
  for (const std::size_t index : rows_by_id(source)) {
    if (!serves(source.at(index, "regions").value_or(""), site.region)) continue;
    Campaign campaign;
    compiler.read({source, index, campaign.problems}, campaign);
    take(campaign);
  }
}

std::vector<Campaign> compile(const Tables& tables, const Site& site) {
  std::vector<Campaign> campaigns;
  compile(tables, site, [&](const Campaign& campaign) { campaigns.push_back(campaign); });
  return campaigns;
}

}  // namespace crosstalk::campaign
