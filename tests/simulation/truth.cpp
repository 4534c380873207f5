#include "simulation/truth.hpp"

#include <algorithm>

#include "simulation/platform/database.hpp"
#include "simulation/platform/kafka.hpp"

namespace crosstalk::sim {

void Truth::note_record(std::int32_t partition, std::optional<Charge> charge, bool is_dead) {
  if (charge) known_[charge->account] += charge->amount;
  partitions_[partition].records.push_back({std::move(charge), is_dead});
}

// A credit may be in force from when it is sent, and a debit must be once it is confirmed.
void Truth::note_entry_sent(const std::string& reference, const Charge& charge) {
  entries_[reference] = charge;
  if (charge.amount < Money{}) known_[charge.account] += charge.amount;
}

void Truth::note_entry_booked(const std::string& reference) {
  check_ledger();
  if (!stored_entries_.contains(reference)) {
    throw Violation{fmt::format("ledger: entry {} is confirmed, but not stored", reference)};
  }
  const Charge& charge = entries_.at(reference);
  if (charge.amount > Money{}) known_[charge.account] += charge.amount;
}

Money Truth::spent(const Limit& limit, WallTime time) const {
  const WallTime start = premise_.start_of(limit.span, time);
  Money sum;
  for (const auto& [account, amount] : known_) {
    if (account.campaign != limit.campaign || account.hour < start) continue;
    if (limit.creative.empty() || account.creative == limit.creative) sum += amount;
  }
  return sum;
}

void Truth::check_ledger() {
  follow_positions();
  follow_entries();
  compare("crosstalk_spend_total", {});
  compare("crosstalk_spend_daily", 24h);
  compare("crosstalk_spend_hourly", 1h);
  if (!Database::get().rows("gaps").empty()) {
    throw Violation{"ledger: it reports a gap, but Kafka has lost nothing"};
  }
}

bool Truth::ledger_is_complete() const {
  return stored_entries_.size() == entries_.size() &&
         std::ranges::all_of(partitions_, [](const auto& entry) {
           return entry.second.counted_to == std::ssize(entry.second.records);
         });
}

// Wins cost nothing less than zero, so while no position goes back, only an entry lowers a total.
void Truth::follow_positions() {
  for (const auto& [key, position] : Database::get().rows("crosstalk_positions")) {
    const auto index = static_cast<std::int32_t>(number_of(key[2]));
    auto& [records, counted_to] = partitions_[index];
    const std::int64_t stored = number_of(position[0]);
    if (stored < counted_to || stored > std::ssize(records)) {
      throw Violation{fmt::format("growth: partition {} of {} records moved from offset {} to {}",
                                  index, records.size(), counted_to, stored)};
    }
    for (; counted_to < stored; ++counted_to) {
      const auto& [charge, is_dead] = records[counted_to];
      if (charge) counted_[charge->account] += charge->amount;
      if (!is_dead) continue;
      const std::string letter = fmt::format("wins/{}/{}", index, counted_to);
      const auto& letters = Kafka::get().topic("dead-letters").front();
      if (std::ranges::count(letters, letter, &Kafka::Record::value) == 0) {
        throw Violation{fmt::format("ledger: {} is neither booked nor a dead letter", letter)};
      }
    }
  }
}

void Truth::follow_entries() {
  for (const auto& [key, row] : Database::get().rows("entries")) {
    const std::string& reference = text_of(key[0]);
    if (!stored_entries_.insert(reference).second) continue;
    const Charge& charge = entries_.at(reference);
    counted_[charge.account] += charge.amount;
    if (std::ranges::none_of(Database::get().rows("audit"), [&](const auto& audited) {
          return text_of(audited.first[4]) == "entry " + reference;
        })) {
      throw Violation{fmt::format("growth: entry {} is not audited", reference)};
    }
  }
}

void Truth::compare(std::string_view table, Duration period) const {
  const bool has_periods = period > 0ms;
  Sums excess;
  for (const auto& [key, tally] : Database::get().rows(table)) {
    const Database::Cells ids = Database::Cells{key}.subspan(has_periods ? 1 : 0);
    excess[{text_of(ids[0]), text_of(ids[1]), has_periods ? time_of(key[0]) : WallTime{}}] +=
        Money::from_nanos(number_of(tally[0]));
  }
  for (const auto& [account, amount] : counted_) {
    const Duration hour = account.hour.time_since_epoch();
    const WallTime start{has_periods ? hour - hour % period : 0ms};
    excess[{account.campaign, account.creative, start}] += Money{} - amount;
  }
  for (const auto& [account, amount] : excess) {
    if (amount == Money{}) continue;
    throw Violation{fmt::format("ledger: {} is off by {} for campaign {}, creative {}", table,
                                amount.text(), account.campaign, account.creative)};
  }
}

}  // namespace crosstalk::sim
