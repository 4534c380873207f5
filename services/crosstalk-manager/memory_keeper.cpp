#include "memory_keeper.hpp"

#include <set>

#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

using Entries = std::vector<fleet::Memory::Entry>;

std::string_view sql(std::string_view name) { return queries::sql("manager", name); }

Entries read_entries(mysql::Connection& connection, const std::string& region) {
  mysql::migrate(connection, "manager", {sql("version_1")});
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
  connection.transaction([&] {
    connection.execute_rows(sql("write_memory"), cells);
    for (const std::string& section : to_sweep) {
      connection.execute(sql("sweep_memory"), mysql::Values{region, section});
    }
  });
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
  if (memory_.has_changes()) store();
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
        loaded_ = true;
        on_loaded_();
      });
}

void MemoryKeeper::store() {
  busy_ = true;
  database_.run([this, entries = memory_.take_changes()](
                    mysql::Connection& connection) { write_entries(connection, region_, entries); },
                [this](const auto& fault) {
                  memory_.finish_storing(!fault);
                  finish(fault);
                });
}

void MemoryKeeper::finish(const mysql::Background::Fault& fault) {
  busy_ = false;
  if (fault) {
    outage_.failed(*fault);
    retry_at_ = read_clocks().steady + retry_.next();
  } else {
    outage_.recovered();
    retry_.reset();
  }
}

}  // namespace crosstalk::manager
