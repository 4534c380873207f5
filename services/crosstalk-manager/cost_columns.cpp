#include "cost_columns.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

constexpr Duration period = 10s;
constexpr Duration retry_period = 1s;
constexpr std::size_t rows_per_transaction = 100;  // So that no edit waits long for a row.

using SpendById = std::map<std::string, budget::Spend>;

struct Costs {
  SpendById campaigns;
  SpendById banners;
  SpendById videos;
};

// The columns are DECIMAL(15,6).
Money as_stored(Money amount) {
  constexpr std::int64_t most = 999'999'999'999'999'000;
  const std::int64_t nanos = std::clamp(amount.nanos(), -most, most);
  return Money::from_nanos((nanos + (nanos < 0 ? -500 : 500)) / 1000 * 1000);
}

void write(mysql::Connection& connection, std::string_view table, std::string_view total_column,
           const SpendById& spend) {
  const auto sql = [&](std::string_view name) {
    return fmt::format(fmt::runtime(queries::sql("reports", name)), fmt::arg("table", table),
                       fmt::arg("total", total_column));
  };
  std::vector<mysql::Values> changes;
  const Table held = connection.query(sql("costs"));
  for (std::size_t row = 0; row < held.row_count(); ++row) {
    const auto found = spend.find(std::string{held.at(row, 0).value()});
    if (found == spend.end()) continue;
    const auto& [id, due] = *found;
    const auto cost = [&](std::size_t column) {
      return Money::parse(held.at(row, column).value_or(""));
    };
    const std::array wanted{as_stored(due.total), as_stored(due.daily), as_stored(due.hourly)};
    if (cost(1) == wanted[0] && cost(2) == wanted[1] && cost(3) == wanted[2]) continue;
    changes.push_back({wanted[0].text(), wanted[1].text(), wanted[2].text(), id});
  }
  const std::string update = sql("set_costs");
  for (std::span rest{changes}; !rest.empty();) {
    const std::span some = rest.first(std::min(rest.size(), rows_per_transaction));
    connection.transaction([&] {
      for (const mysql::Values& values : some) connection.execute(update, values);
    });
    rest = rest.subspan(some.size());
  }
}

void write(mysql::Connection& connection, const std::vector<budget::SpendQuery>& queries,
           const std::vector<budget::Outlay>& outlays) {
  Costs costs;
  for (std::size_t index = 0; index < queries.size(); ++index) {
    const auto& [campaign, creative, kind] = queries[index];
    SpendById& creatives = kind == CreativeKind::banner ? costs.banners : costs.videos;
    (kind ? creatives[creative] : costs.campaigns[campaign]) = outlays.at(index).spend;
  }
  write(connection, "campaigns", "cost", costs.campaigns);
  write(connection, "banners", "total_cost", costs.banners);
  write(connection, "banner_videos", "total_cost", costs.videos);
}

}  // namespace

CostColumns::CostColumns(Loop& loop, const mysql::Login& login, budget_link::Client& budgets,
                         std::function<fleet::Campaigns()> campaigns)
    : budgets_{budgets}, campaigns_{std::move(campaigns)}, timer_{loop}, database_{loop, login} {
  ask_again(retry_period);
}

void CostColumns::ask_again(Duration delay) {
  timer_.after(delay, [this] { ask(); });
}

void CostColumns::ask() {
  const auto queries = std::make_shared<std::vector<budget::SpendQuery>>();
  for (const auto& campaign : campaigns_()) {
    queries->push_back({.campaign = campaign->id});
    for (const campaign::Creative& creative : campaign->creatives) {
      queries->push_back({campaign->id, creative.id, creative.kind});
    }
  }
  if (queries->empty() || !budgets_.current()) return ask_again(retry_period);
  budgets_.ask(*queries, [this, queries](const auto& outlays) {
    if (!outlays) return ask_again(retry_period);
    database_.run([queries, outlays](auto& connection) { write(connection, *queries, *outlays); },
                  [this](const mysql::Background::Fault& fault) {
                    fault ? outage_.failed(*fault) : outage_.recovered();
                    ask_again(period);
                  });
  });
}

}  // namespace crosstalk::manager
