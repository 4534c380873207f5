#include "election/fence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/cells.hpp"
#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::election {
namespace {

using mysql::Values;

std::string_view sql(std::string_view name) { return queries::sql("leaders", name); }

}  // namespace

void prepare(mysql::Connection& connection) {
  mysql::migrate(connection, "leaders", {sql("version_1")});
}

std::int64_t Fence::stored_epoch(mysql::Connection& connection) const {
  return number_at(connection.query(sql("epoch"), Values{region, role}), 0, 0);
}

void Fence::raise(mysql::Connection& connection, std::int64_t floor) {
  std::int64_t raised = 0;
  connection.execute(sql("limit_idle_time"));
  connection.transaction([&] {
    connection.execute(sql("raise_epoch"), Values{region, role, std::max(epoch, floor) + 1});
    raised = stored_epoch(connection);
  });
  epoch = raised;
}

void Fence::transaction(mysql::Connection& connection, const std::function<void()>& work) const {
  connection.execute(sql("limit_idle_time"));
  connection.transaction([&] {
    const Table held = connection.query(sql("hold_epoch"), Values{region, role});
    if ((held.row_count() == 0 ? 0 : number_at(held, 0, 0)) != epoch) {
      throw Superseded{fmt::format("Another {} has taken over region {}", role, region)};
    }
    work();
  });
}

}  // namespace crosstalk::election
