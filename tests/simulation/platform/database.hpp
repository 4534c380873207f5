#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fleet/plan.hpp"
#include "mysql/connection.hpp"
#include "simulation/platform/platform.hpp"

namespace crosstalk::sim {

// Stands in for mysql::Connection. It knows each statement of queries/ by its name, and runs one
// transaction at a time.
class Database : public Current<Database> {
 public:
  using Rows = std::map<mysql::Values, mysql::Values>;  // The other columns, by the key's.
  using Cells = std::span<const mysql::Value>;
  struct Call {
    std::string_view table;  // For a statement that serves several.
    Cells values;
    const mysql::Connection* connection = nullptr;
    Table answer;
    std::uint64_t matched = 0;
  };

  const Rows& rows(std::string_view table);
  void put(std::string_view table, Cells key, std::optional<mysql::Values> rest);

  Call run(const mysql::Connection& connection, std::string_view statement, Cells values);
  void transaction(const mysql::Connection& connection, const std::function<void()>& work);
  bool is_reachable() const;
  // Throws mysql::Error.
  void require_reachable(const mysql::Connection& connection);

  // Of the one named lock. It ends with its connection, which two seconds of silence end too.
  const mysql::Connection* lock_holder();
  void set_lock_holder(const mysql::Connection* connection);

  // Whether that has happened since the last call.
  bool take_ledger_change() { return std::exchange(has_ledger_changed_, false); }

  fleet::Campaigns campaigns;  // As they would be compiled from their rows.
  Instant down_until{};
  Instant shaky_until{};  // Commits fail, before or after they take effect.
  Task on_next_ledger_commit;
  std::string unknown_statement;

 private:
  struct Undo {
    Rows* rows;
    mysql::Values key;
    std::optional<mysql::Values> rest;
  };

  struct Lock {
    const mysql::Connection* connection;
    const Process* process;
    Instant heard_at;
  };

  Rows& table_named(std::string_view name);
  [[noreturn]] void hang_up(const mysql::Connection& connection, const char* cause);

  std::map<std::string, Rows, std::less<>> tables_;
  std::vector<Undo> undo_;
  std::optional<Lock> lock_;
  bool writes_ledger_ = false;
  bool has_ledger_changed_ = false;
};

using Statement = void (*)(Database&, Database::Call&);
// Null for a name that is not modelled.
Statement statement_named(std::string_view name);

inline std::int64_t number_of(const mysql::Value& value) { return std::get<std::int64_t>(value); }
inline const std::string& text_of(const mysql::Value& value) {
  return std::get<std::string>(value);
}
// Of a DATETIME that is written as YYYYMMDDhhmmss.
WallTime time_of(const mysql::Value& digits);

}  // namespace crosstalk::sim
