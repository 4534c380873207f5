#include "ledger/ledger.hpp"

#include <fmt/core.h>

#include "ledger/entries.hpp"
#include "ledger/gaps.hpp"
#include "ledger/tables.hpp"

namespace crosstalk::ledger {

using budget::Periods;
using mysql::Values;

Ledger::Ledger(const mysql::Login& login, std::string region, budget::Zone zone)
    : connection_{login}, region_{std::move(region)}, zone_{std::move(zone)} {}

void Ledger::prepare() { prepare_tables(connection_); }

Claim Ledger::claim(const election::Fence& fence, WallTime now) {
  Claim claim;
  fence_ = fence;
  fence_.transaction(connection_, [&] {
    // This waits for a commit that is under way, and the reads then see it.
    connection_.execute(sql("claim"), Values{region_});
    const Table held = connection_.query(sql("lock_region"), Values{region_});
    epoch_ = number_at(held, 0, 0);
    revision_ = number_at(held, 0, 1);
    other_revisions_.clear();
    claim.snapshot = {.positions = read_positions(connection_),
                      .prices = read_prices(connection_, region_),
                      .figures = read_figures(connection_, region_, -1, Periods::at(now, zone_)),
                      .elsewhere = read_elsewhere(now, other_revisions_)};
    claim.own_partitions = read_own_partitions(connection_, region_);
    claim.has_open_gap = has_open_gap();
  });
  return claim;
}

Receipt Ledger::store(const Parcel& parcel, WallTime now) {
  Receipt receipt;
  const std::int64_t next = revision_ + 1;
  fence_.transaction(connection_, [&] {
    const Table held = connection_.query(sql("lock_region"), Values{region_});
    if (held.row_count() == 0) throw Superseded{"The region's row has been deleted"};
    if (number_at(held, 0, 0) != epoch_ || number_at(held, 0, 1) != next) {
      check_claim(number_at(held, 0, 0), number_at(held, 0, 1));
      write(parcel, next, now, receipt);
    }
    receipt.outcomes = read_outcomes(connection_, region_, next, parcel.entries);
    receipt.has_open_gap = has_open_gap();
  });
  revision_ = next;
  return receipt;
}

void Ledger::write(const Parcel& parcel, std::int64_t revision, WallTime now, Receipt& receipt) {
  for (const auto& [partition, move] : parcel.changes.moves) {
    if (partition.event == wins::Event::win &&
        !move_position(connection_, region_, partition, move)) {
      throw Superseded{fmt::format(
          "Another writer has moved the position in partition {} of {}. Each region needs a "
          "topic or a cluster of its own",
          partition.index, partition.topic)};
    }
  }
  if (move_counts(parcel.changes)) {
    write_changes(connection_, region_, revision, parcel.changes);
  } else {  // No reason to give up the claim, which would pause campaigns.
    budget::Changes wins_alone = parcel.changes;
    wins_alone.drop_counts();
    write_changes(connection_, region_, revision, wins_alone);
    receipt.stored_positions = read_positions(connection_);
  }
  write_entries(connection_, region_, revision, parcel.entries, now);
  connection_.execute(sql("set_revision"), Values{revision, region_});
}

bool Ledger::move_counts(const budget::Changes& changes) {
  bool is_marked = false;
  for (const auto& [partition, move] : changes.moves) {
    if (partition.event == wins::Event::win) continue;
    if (!std::exchange(is_marked, true)) connection_.execute(sql("mark"));
    if (move_position(connection_, region_, partition, move)) continue;
    connection_.execute(sql("return_to_mark"));
    return false;
  }
  return true;
}

std::vector<budget::RegionSpend> Ledger::read_news(WallTime now) {
  std::vector<budget::RegionSpend> news;
  auto revisions = other_revisions_;
  connection_.transaction([&] { news = read_elsewhere(now, revisions); });
  other_revisions_ = std::move(revisions);
  return news;
}

bool Ledger::has_open_gap() { return ledger::has_open_gap(connection_, region_, wins::Event::win); }

std::vector<budget::RegionSpend> Ledger::read_elsewhere(
    WallTime now, std::map<std::string, std::int64_t>& revisions) {
  std::vector<budget::RegionSpend> news;
  const Table regions = connection_.query(sql("regions"));
  for (std::size_t row = 0; row < regions.row_count(); ++row) {
    const std::string region{regions.at(row, 0).value()};
    const std::int64_t revision = number_at(regions, row, 2);
    if (region == region_) {
      check_claim(number_at(regions, row, 1), revision);
      continue;
    }
    const std::int64_t seen =
        std::exchange(revisions.try_emplace(region, -1).first->second, revision);
    if (seen == revision) continue;
    news.push_back({region, read_figures(connection_, region, seen, Periods::at(now, zone_))});
  }
  return news;
}

void Ledger::check_claim(std::int64_t epoch, std::int64_t revision) const {
  if (epoch > epoch_) {
    throw Superseded{fmt::format("Another budget-controller has taken over region {}", region_)};
  }
  if (epoch != epoch_ || revision != revision_) {
    throw Superseded{"The ledger has gone back to an earlier state, as after a restore"};
  }
}

}  // namespace crosstalk::ledger
