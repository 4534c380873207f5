#include "memory_keeper.hpp"

#include <set>
#include <utility>

#include "fleet/orders.hpp"
#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

using Entries = std::vector<fleet::Memory::Entry>;

constexpr std::size_t audits_waiting_max = 10'000;
// Receipts come in streams, and a transaction for each would cost more than its add.
constexpr Duration gathering_time = 50ms;

std::string_view sql(std::string_view name) { return queries::sql("manager", name); }

struct Reading {
  election::Fence fence;
  bool was_superseded = false;
  Entries entries;
};

Entries read_entries(mysql::Connection& connection, const std::string& region) {
  const Table rows = connection.query(sql("read_memory"), mysql::Values{region});
  Entries entries;
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    const auto cell = [&](std::size_t column) { return std::string{*rows.at(row, column)}; };
    entries.push_back({cell(0), cell(1), cell(2)});
  }
  return entries;
}

Reading read(mysql::Connection& connection, election::Fence fence, bool takes_over) {
  mysql::migrate(connection, "manager", {sql("version_1")});
  audit::migrate(connection);
  election::prepare(connection);
  const bool was_superseded = fence.epoch > 0 && fence.stored_epoch(connection) != fence.epoch;
  if (takes_over) {
    fence.raise(connection);
    connection.execute(sql("forget_restored_receipts"), mysql::Values{fence.region});
    connection.execute(sql("note_take_over"), mysql::Values{fence.region});
  } else if (was_superseded) {
    fence.epoch = 0;
  }
  return {fence, was_superseded, read_entries(connection, fence.region)};
}

// Erased entries are written as empty and then swept, which takes few statements for any number.
void write_entries(mysql::Connection& connection, const std::string& region,
                   const Entries& entries) {
  mysql::Values cells;
  std::set<std::string> to_sweep;
  for (const auto& [section, key, value] : entries) {
    cells.insert(cells.end(), {region, section, key, value});
    if (value.empty()) to_sweep.insert(section);
  }
  connection.execute_rows(sql("write_memory"), cells);
  for (const std::string& section : to_sweep) {
    connection.execute(sql("sweep_memory"), mysql::Values{region, section});
  }
}

}  // namespace

MemoryKeeper::MemoryKeeper(Host& host, const Settings& settings, fleet::Memory& memory,
                           Task on_loaded)
    : fence_{settings.site.region, "manager"},
      memory_{memory},
      on_loaded_{std::move(on_loaded)},
      database_{host.loop, settings.database} {}

void MemoryKeeper::step(SteadyTime now) {
  if (busy_ || now < retry_at_) return;
  if (!loaded_) return load();
  if (has_work()) store();
}

void MemoryKeeper::commit(audit::Entry entry, std::function<void(bool)> done) {
  if (audits_.size() < audits_waiting_max) {
    audits_.push_back(std::move(entry));
  } else {
    log::error("MySQL is away, so this is not audited: {} by {} on {}", entry.command, entry.caller,
               entry.subject);
  }
  if (failing()) return done(false);
  waiters_.push_back(std::move(done));
  retry_at_ = {};
  step(read_clocks().steady);
}

void MemoryKeeper::reload(bool takes_over) {
  takes_over_ = takes_over;
  loaded_ = false;
  ++loads_wanted_;
}

void MemoryKeeper::load() {
  busy_ = true;
  const auto reading = std::make_shared<Reading>();
  database_.run(
      [reading, fence = fence_, takes_over = takes_over_](mysql::Connection& connection) {
        *reading = read(connection, fence, takes_over);
      },
      [this, reading, load = loads_wanted_](const auto& fault) {
        finish(fault);
        if (fault) return;
        if (reading->was_superseded) give_way();
        fence_ = reading->fence;
        if (load != loads_wanted_) return;
        takes_over_ = false;
        const fleet::Orders orders{memory_};
        const auto before = orders.about_campaigns();
        memory_.load(reading->entries);
        loaded_ = has_ever_loaded_ = true;
        if (orders.about_campaigns() != before) on_loaded_();
      });
}

void MemoryKeeper::store() {
  busy_ = true;
  const auto is_superseded = std::make_shared<bool>(false);
  database_.run(
      [fence = fence_, is_superseded, entries = memory_.take_changes(),
       audits = audits_](mysql::Connection& connection) {
        const auto write_audits = [&] { audit::write(connection, fence.region, audits); };
        if (fence.epoch == 0) return connection.transaction(write_audits);
        try {
          fence.transaction(connection, [&] {
            write_entries(connection, fence.region, entries);
            write_audits();
          });
        } catch (const election::Superseded&) {
          *is_superseded = true;
        }
      },
      [this, is_superseded, audit_count = std::ssize(audits_),
       waiters = std::exchange(waiters_, {})](const auto& fault) {
        const bool stored = !fault && !*is_superseded;
        memory_.finish_storing(stored);
        if (stored) audits_.erase(audits_.begin(), audits_.begin() + audit_count);
        if (*is_superseded) {
          give_way();
          reload(false);
        }
        finish(fault);
        for (const auto& done : waiters) done(stored);
      });
}

void MemoryKeeper::give_way() {
  fence_.epoch = 0;
  if (!memory_.take_changes().empty()) {
    log::warn("Another manager has taken over, so changes that were not stored are dropped");
  }
  memory_.finish_storing(true);
  for (const auto& done : std::exchange(waiters_, {})) done(false);
}

void MemoryKeeper::finish(const mysql::Background::Fault& fault) {
  busy_ = false;
  if (fault) {
    outage_.failed(*fault);
    for (const auto& done : std::exchange(waiters_, {})) done(false);
    retry_at_ = read_clocks().steady + retry_.next();
  } else {
    outage_.recovered();
    retry_.reset();
    if (loaded_ && waiters_.empty()) retry_at_ = read_clocks().steady + gathering_time;
  }
}

}  // namespace crosstalk::manager
