#include "election/seat.hpp"

#include <fmt/format.h>

#include <utility>

#include "queries/queries.hpp"

namespace crosstalk::election {
namespace {

std::string_view sql(std::string_view name) { return queries::sql("leaders", name); }

}  // namespace

std::int64_t Seat::contend(mysql::Connection& connection, bool stands, std::int64_t floor) {
  // After a failure, the table may be gone.
  if (!std::exchange(is_prepared_, false)) prepare(connection);
  bool is_seated = ask(connection, "has_seat");
  if (is_seated && !stands) {
    ask(connection, "leave_seat");
    is_seated = false;
  } else if (!is_seated && stands) {
    connection.execute(sql("limit_silence"));
    is_seated = ask(connection, "take_seat");
  }
  if (fence_.epoch > 0 &&
      (fence_.epoch < floor || fence_.stored_epoch(connection) != fence_.epoch)) {
    highest_ = std::exchange(fence_.epoch, 0);
  }
  if (is_seated && fence_.epoch == 0) fence_.raise(connection, std::max(floor, highest_));
  is_prepared_ = true;
  return fence_.epoch;
}

bool Seat::ask(mysql::Connection& connection, std::string_view question) const {
  const std::string statement =
      fmt::format(fmt::runtime(sql(question)), fmt::arg("seat", sql("seat")));
  return connection.query(statement, mysql::Values{fence_.region, fence_.role}).at(0, 0) == "1";
}

}  // namespace crosstalk::election
