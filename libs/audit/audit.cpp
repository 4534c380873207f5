#include "audit/audit.hpp"

#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::audit {

void migrate(mysql::Connection& connection) {
  mysql::migrate(connection, "audit", {queries::sql("audit", "version_1")});
}

void write(mysql::Connection& connection, const std::string& region,
           std::span<const Entry> entries) {
  mysql::Values cells;
  for (const Entry& entry : entries) {
    cells.insert(cells.end(), {mysql::datetime(entry.time), region, entry.caller, entry.command,
                               entry.subject, entry.old_value, entry.new_value});
  }
  connection.execute_rows(queries::sql("audit", "write"), cells);
}

}  // namespace crosstalk::audit
