#include "simulation/platform/database.hpp"

#include "ledger/ad_groups.hpp"
#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::sim {
namespace {

constexpr int server_lost = 2013;

void replace(Database::Rows& rows, const mysql::Values& key, std::optional<mysql::Values> rest) {
  rest ? void(rows[key] = *std::move(rest)) : void(rows.erase(key));
}

}  // namespace

Database::Rows& Database::table_named(std::string_view name) {
  const auto found = tables_.find(name);
  return found != tables_.end() ? found->second : tables_[std::string{name}];
}

const Database::Rows& Database::rows(std::string_view table) { return table_named(table); }

void Database::put(std::string_view table, Cells key, std::optional<mysql::Values> rest) {
  Undo& undo = undo_.emplace_back(Undo{&table_named(table), {key.begin(), key.end()}});
  if (const auto old = undo.rows->find(undo.key); old != undo.rows->end()) undo.rest = old->second;
  replace(*undo.rows, undo.key, std::move(rest));
  writes_ledger_ |= table.starts_with("crosstalk_spend") || table == "crosstalk_positions";
}

Database::Call Database::run(const mysql::Connection& connection, std::string_view statement,
                             Cells values) {
  require_reachable(connection);
  if (lock_holder() == &connection) lock_->heard_at = now();
  const std::size_t space = statement.find(' ');
  Call call{statement.substr(space + 1), values, &connection};
  const Statement known = statement_named(statement.substr(0, space));
  if (known == nullptr) {
    unknown_statement = statement.substr(0, space);  // Not thrown, as the daemons would catch it.
    throw mysql::Error{"unknown statement", 1064};
  }
  known(*this, call);
  return call;
}

void Database::transaction(const mysql::Connection& connection, const std::function<void()>& work) {
  undo_.clear();
  writes_ledger_ = false;
  try {
    work();
    if (now() < shaky_until && chance(0.2)) hang_up(connection, "lost before commit");
  } catch (const std::exception& failure) {
    if (dynamic_cast<const mysql::Error*>(&failure) == nullptr) reached("writes fenced off");
    for (; !undo_.empty(); undo_.pop_back()) {
      replace(*undo_.back().rows, undo_.back().key, undo_.back().rest);
    }
    throw;
  }
  if (writes_ledger_) {
    has_ledger_changed_ = true;
    trace("commits to the ledger");
    if (on_next_ledger_commit) std::exchange(on_next_ledger_commit, {})();
  }
  if (now() < shaky_until && !undo_.empty() && chance(0.4)) {
    reached("unclear commits");
    hang_up(connection, "lost after commit");
  }
}

const mysql::Connection* Database::lock_holder() {
  if (lock_ && (!lock_->process->is_alive || now() > lock_->heard_at + 2s)) lock_.reset();
  return lock_ ? lock_->connection : nullptr;
}

void Database::set_lock_holder(const mysql::Connection* connection) {
  lock_ = {connection, &platform().current(), now()};
}

// The server does not learn of it through a link that is cut.
void Database::hang_up(const mysql::Connection& connection, const char* cause) {
  const bool is_cut = platform().current().machine.weather_at(now()) == Weather::cut;
  if (lock_holder() == &connection && !is_cut) lock_.reset();
  throw mysql::Error{cause, server_lost};
}

bool Database::is_reachable() const {
  return now() >= down_until && platform().current().machine.weather_at(now()) != Weather::cut;
}

void Database::require_reachable(const mysql::Connection& connection) {
  if (!is_reachable()) hang_up(connection, "no connection");
}

}  // namespace crosstalk::sim

namespace crosstalk {

using sim::Database;

// A statement's text is its name, and the table that the caller formats into it.
std::string_view queries::sql(std::string_view file_stem, std::string_view name) {
  static std::map<std::string, std::map<std::string, std::string, std::less<>>, std::less<>> files;
  auto& texts = files[std::string{file_stem}];
  if (const auto found = texts.find(name); found != texts.end()) return found->second;
  return texts[std::string{name}] =
             fmt::format("{}/{} {}", file_stem, name, file_stem == "ledger" ? "{table}" : "");
}

// There are no ad groups.
ad_groups::Records ledger::claim_ad_groups(mysql::Connection& connection, AdGroupClaim& /*claim*/,
                                           WallTime /*day_start*/) {
  Database::get().require_reachable(connection);
  return {};
}

bool ledger::store_ad_groups(mysql::Connection& connection, AdGroupClaim& /*claim*/,
                             const AdGroupParcel& /*parcel*/) {
  Database::get().require_reachable(connection);
  return true;
}

namespace mysql {

class Connection::Session {};

Connection::Connection(Login login, Duration patience)
    : login_{std::move(login)}, patience_{patience} {}
Connection::~Connection() = default;

Table Connection::query(std::string_view sql, std::span<const Value> values) {
  return Database::get().run(*this, sql, values).answer;
}

std::uint64_t Connection::execute(std::string_view sql, std::span<const Value> values) {
  return Database::get().run(*this, sql, values).matched;
}

void Connection::execute_rows(std::string_view sql, std::span<const Value> cells) {
  if (!cells.empty()) execute(sql, cells);
}

void Connection::transaction(const std::function<void()>& work) {
  Database::get().transaction(*this, work);
}

void migrate(Connection& connection, const std::string& /*component*/,
             const std::vector<std::string_view>& /*steps*/) {
  Database::get().require_reachable(connection);
}

std::string datetime(WallTime time) { return std::to_string(epoch_ms(time)); }

}  // namespace mysql
}  // namespace crosstalk
