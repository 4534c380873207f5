#include "ledger/gaps.hpp"

#include "ledger/tables.hpp"

namespace crosstalk::ledger {

using mysql::Values;

void write_gaps(mysql::Connection& connection, const std::string& region, const Gaps& gaps) {
  for (const auto& [partition, gap] : gaps) {
    connection.execute(sql("add_gap"),
                       Values{region, partition.cluster, partition.topic, partition.index,
                              std::string{name_of(gap.cause)}, gap.stopped_at, gap.resumed_at});
    connection.execute(sql("open_gap"), Values{region, std::string{name_of(partition.event)}});
  }
}

bool has_open_gap(mysql::Connection& connection, const std::string& region, wins::Event event) {
  const Values values{region, std::string{name_of(event)}};
  return connection.query(sql("any_open_gap"), values).row_count() > 0;
}

}  // namespace crosstalk::ledger
