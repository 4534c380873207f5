#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/table.hpp"
#include "core/time.hpp"
#include "mysql/login.hpp"

namespace crosstalk::mysql {

// NULL, a number, or bytes.
using Value = std::variant<std::monostate, std::int64_t, std::string>;
using Values = std::vector<Value>;

// For a DATETIME column, in UTC, to the millisecond.
std::string datetime(WallTime time);

class Error : public std::runtime_error {
 public:
  Error(const std::string& message, int code) : std::runtime_error{message}, code_{code} {}
  int code() const { return code_; }  // MySQL's error number.

 private:
  int code_;
};

// A blocking connection, in UTF-8 and UTC. Make it before other threads start, then use it on one
// thread at a time. Any failure throws Error and hangs up; the next call connects again.
// Statements with values are prepared, once per connection.
class Connection {
 public:
  // `patience` bounds each wait for the server.
  explicit Connection(Login login, Duration patience = 5s);
  ~Connection();

  Table query(std::string_view sql, std::span<const Value> values = {});
  Table query(std::string_view sql, const Values& values) { return query(sql, std::span{values}); }

  // The number of rows matched, changed or not.
  std::uint64_t execute(std::string_view sql, std::span<const Value> values = {});
  std::uint64_t execute(std::string_view sql, const Values& values) {
    return execute(sql, std::span{values});
  }

  // For a statement whose only marks are one group, "(?, ?, ...)": repeats that group for each row
  // of `cells`, in few round trips.
  void execute_rows(std::string_view sql, std::span<const Value> cells);

  // Commits what `work` did, which sees one snapshot, unless it throws. If this itself throws, the
  // commit may still have happened.
  void transaction(const std::function<void()>& work);

 private:
  class Session;
  template <typename Call>
  auto with_session(Call call);

  Login login_;
  Duration patience_;
  bool in_transaction_ = false;
  SteadyTime used_at_;
  std::unique_ptr<Session> session_;
};

}  // namespace crosstalk::mysql
