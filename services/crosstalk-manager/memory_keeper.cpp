#include "memory_keeper.hpp"

#include <set>
#include <utility>

#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

using Entries = std::vector<fleet::Memory::Entry>;

constexpr std::size_t audits_waiting_max = 10'000;

std::string_view sql(std::string_view name) { return queries::sql("manager", name); }

Entries read_entries(mysql::Connection& connection, const std::string& region) {
  mysql::migrate(connection, "manager", {sql("version_1")});
  audit::migrate(connection);
  const Table rows = connection.query(sql("read_memory"), mysql::Values{region});
  Entries entries;
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    const auto cell = [&](std::size_t column) { return std::string{*rows.at(row, column)}; };
    entries.push_back({cell(0), cell(1), cell(2)});
  }
  return entries;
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
    : region_{settings.site.region},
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
  step(read_clocks().steady);
}

void MemoryKeeper::reload() {
  loaded_ = false;
  ++loads_wanted_;
}

void MemoryKeeper::load() {
  busy_ = true;
  const auto entries = std::make_shared<Entries>();
  database_.run(
      [this, entries](mysql::Connection& connection) {
        *entries = read_entries(connection, region_);
      },
      [this, entries, load = loads_wanted_](const auto& fault) {
        finish(fault);
        if (fault || load != loads_wanted_) return;
        memory_.load(*entries);
        loaded_ = has_ever_loaded_ = true;
        on_loaded_();
      });
}

void MemoryKeeper::store() {
  busy_ = true;
  database_.run(
      [this, entries = memory_.take_changes(), audits = audits_](mysql::Connection& connection) {
        connection.transaction([&] {
          write_entries(connection, region_, entries);
          audit::write(connection, region_, audits);
        });
      },
      [this, audit_count = std::ssize(audits_),
       waiters = std::exchange(waiters_, {})](const auto& fault) {
        memory_.finish_storing(!fault);
        if (!fault) audits_.erase(audits_.begin(), audits_.begin() + audit_count);
        finish(fault);
        for (const auto& done : waiters) done(!fault);
      });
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
  }
}

}  // namespace crosstalk::manager
