#include "directory/database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <stdexcept>

#include "queries/queries.hpp"

namespace crosstalk::adstxt {

Database::Rows::Rows(const Database& database, sqlite3_stmt* statement)
    : database_{database}, statement_{statement, sqlite3_reset} {}

bool Database::Rows::next() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check(status);
  return status == SQLITE_ROW;
}

std::int64_t Database::Rows::number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Database::Rows::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Rows::bind(int place, std::int64_t number) {
  database_.check(sqlite3_bind_int64(statement_.get(), place, number));
}

void Database::Rows::bind(int place, std::string_view bytes) {
  const char* start = bytes.empty() ? "" : bytes.data();  // A null pointer would bind NULL.
  database_.check(sqlite3_bind_blob64(statement_.get(), place, start, bytes.size(), nullptr));
}

Database::Database(std::filesystem::path file, bool writable) : file_{std::move(file)} {
  constexpr int busy_timeout_ms = 10'000;
  const int access = writable ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(std::filesystem::absolute(file_).c_str(), &opened,
                                     access | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_ = {opened, sqlite3_close};
  check(status);
  sqlite3_busy_timeout(opened, busy_timeout_ms);
}

void Database::run_script(std::string_view sql) {
  check(sqlite3_exec(connection_.get(), std::string{sql}.c_str(), nullptr, nullptr, nullptr));
}

void Database::transaction(const std::function<void()>& work) {
  run_script("BEGIN IMMEDIATE");
  try {
    work();
    run_script("COMMIT");
  } catch (...) {
    // After some failures SQLite has rolled back already, and says so.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::fail(std::string_view cause) const {
  throw std::runtime_error{fmt::format("{}: {}", file_.string(), cause)};
}

sqlite3_stmt* Database::prepared(std::string_view name) {
  if (const auto found = statements_.find(name); found != statements_.end()) {
    return found->second.get();
  }
  const std::string_view sql = queries::sql("directory", name);
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr));
  statements_[std::string{name}] = {statement, sqlite3_finalize};
  return statement;
}

std::size_t Database::changes() const { return sqlite3_changes(connection_.get()); }

void Database::check(int status) const {
  if (status != SQLITE_OK) fail(sqlite3_errmsg(connection_.get()));
}

}  // namespace crosstalk::adstxt
