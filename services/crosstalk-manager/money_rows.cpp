#include "money_rows.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

std::string sql(std::string_view name, std::optional<CreativeKind> kind,
                Intent intent = Intent::read) {
  return fmt::format(fmt::runtime(queries::sql("money", name)),
                     fmt::arg("table", kind == CreativeKind::banner ? "banners" : "banner_videos"),
                     fmt::arg("lock", intent == Intent::change ? "FOR UPDATE" : ""));
}

std::optional<MoneyRow> row_in(const Table& table, std::optional<CreativeKind> kind) {
  if (table.row_count() == 0) return std::nullopt;
  const auto text = [&](std::size_t column) { return table.at(0, column).value_or(""); };
  MoneyRow row{.kind = kind,
               .id = parse_number(text(0)).value(),
               .limits = {Money::parse(text(1)), Money::parse(text(2)), Money::parse(text(3))}};
  if (kind) {
    row.price = Money::parse_cpm(text(4)).value_or(Money{});
    row.deals = text(5);
  }
  return row;
}

mysql::Value value_of(const std::optional<Money>& limit) {
  return limit ? mysql::Value{limit->text()} : mysql::Value{};
}

}  // namespace

std::string MoneyRow::subject() const {
  return fmt::format("{} {}", kind ? name_of(*kind) : "campaign", id);
}

std::optional<MoneyRow> read_row(mysql::Connection& connection, const RowName& name,
                                 Intent intent) {
  // As numbers, because MySQL would take "7 or so" for 7.
  const auto campaign = parse_number(name.campaign);
  const auto creative = parse_number(name.creative);
  if (!campaign || (!creative && !name.creative.empty())) return std::nullopt;
  if (!creative)
    return row_in(connection.query(sql("read_campaign", {}, intent), mysql::Values{*campaign}), {});
  for (const CreativeKind kind : {CreativeKind::banner, CreativeKind::video}) {
    if (name.kind.value_or(kind) != kind) continue;
    const Table found =
        connection.query(sql("read_creative", kind, intent), mysql::Values{*campaign, *creative});
    if (auto row = row_in(found, kind)) return row;
  }
  return std::nullopt;
}

std::string read_pacing(mysql::Connection& connection, std::int64_t campaign) {
  const Table found = connection.query(queries::sql("pacing", "read"), mysql::Values{campaign});
  return std::string{found.row_count() == 0 ? name_of(Pacing::fast) : *found.at(0, 0)};
}

void write_row(mysql::Connection& connection, const MoneyRow& before, const MoneyRow& after) {
  const auto write = [&](std::string_view statement, mysql::Values values) {
    values.emplace_back(after.id);
    connection.execute(sql(statement, after.kind), values);
  };
  if (const auto& [total, daily, hourly] = after.limits; after.limits != before.limits) {
    write(after.kind ? "write_creative_budget" : "write_campaign_budget",
          {value_of(total), value_of(daily), value_of(hourly)});
  }
  if (after.price != before.price) write("write_price", {after.price.cpm_text()});
  if (after.deals != before.deals) write("write_deals", {after.deals});
  if (after.pacing != before.pacing) {
    connection.execute(queries::sql("pacing", "write"), mysql::Values{after.id, after.pacing});
  }
}

}  // namespace crosstalk::manager
