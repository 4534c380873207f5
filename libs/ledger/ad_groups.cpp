#include "ledger/ad_groups.hpp"

#include "ad_groups/formats.hpp"
#include "ledger/tables.hpp"
#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::ledger {
namespace {

using mysql::Values;

std::string_view own_sql(std::string_view name) { return queries::sql("ad-groups", name); }

void write(mysql::Connection& connection, const std::string& region, std::int64_t revision,
           const AdGroupParcel& parcel) {
  Values cells;
  for (const ad_groups::Group& group : parcel.changes.groups) {
    cells.insert(cells.end(), {region, group.terms.group, to_text(group)});
  }
  connection.execute_rows(own_sql("set_groups"), cells);
  // Revision 0 keeps these rows out of other regions' search for campaigns that have changed.
  add_spend(connection, region, 0, parcel.changes.lines, "ad_group");
  audit::write(connection, region, parcel.trail);
  write_gaps(connection, region, parcel.gaps);
  connection.execute(own_sql("set_region"),
                     Values{revision, to_text(parcel.changes.bookmarks), region});
}

}  // namespace

ad_groups::Records claim_ad_groups(mysql::Connection& connection, AdGroupClaim& claim,
                                   WallTime day_start) {
  prepare_tables(connection);
  mysql::migrate(connection, "ad-groups", {own_sql("version_1")});
  ad_groups::Records stored;
  claim.fence.transaction(connection, [&] {
    connection.execute(own_sql("claim"), Values{claim.region});
    const Table held = connection.query(own_sql("lock_region"), Values{claim.region});
    claim.epoch = number_at(held, 0, 0);
    claim.revision = number_at(held, 0, 1);
    if (const Table::Cell text = held.at(0, 2)) stored.bookmarks = ad_groups::bookmarks_from(*text);

    const Table groups = connection.query(own_sql("groups"), Values{claim.region});
    for (std::size_t row = 0; row < groups.row_count(); ++row) {
      stored.groups.push_back(ad_groups::group_from(groups.at(row, 0).value()));
    }
    const Table spend =
        connection.query(own_sql("spend_since"), Values{mysql::datetime(day_start), claim.region});
    for (std::size_t row = 0; row < spend.row_count(); ++row) {
      const wins::LineKey key{.campaign = std::string{spend.at(row, 0).value()},
                              .hour = from_epoch_ms(number_at(spend, row, 1) * 1000)};
      stored.lines[key].spend += Money::from_nanos(number_at(spend, row, 2));
    }
    claim.has_open_gap = has_open_gap(connection, claim.region, wins::Event::impression);
  });
  return stored;
}

bool store_ad_groups(mysql::Connection& connection, AdGroupClaim& claim,
                     const AdGroupParcel& parcel) try {
  const std::int64_t next = claim.revision + 1;
  bool holds = false;
  claim.fence.transaction(connection, [&] {
    const Table held = connection.query(own_sql("lock_region"), Values{claim.region});
    if (held.row_count() == 0 || number_at(held, 0, 0) != claim.epoch) return;
    const std::int64_t revision = number_at(held, 0, 1);
    if (revision == claim.revision) write(connection, claim.region, next, parcel);
    holds = revision == claim.revision || revision == next;
    claim.has_open_gap = has_open_gap(connection, claim.region, wins::Event::impression);
  });
  claim.revision = next;
  return holds;
} catch (const election::Superseded&) {
  return false;
}

}  // namespace crosstalk::ledger
