#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/table.hpp"
#include "core/time.hpp"

struct pg_conn;

namespace crosstalk::postgres {

struct Login {
  std::map<std::string, std::string> keywords;  // As libpq names them.

  // jdbc:postgresql://host[:port]/database[?user=U&password=P&sslmode=M], or its short form
  // jdbc:postgresql:database.
  static std::optional<Login> parse(std::string_view jdbc_url);
};

class Error : public std::runtime_error {
 public:
  Error(const std::string& message, std::string state)
      : std::runtime_error{message}, state_{std::move(state)} {}
  const std::string& state() const { return state_; }  // The SQLSTATE, if the server gave one.

 private:
  std::string state_;
};

// A blocking connection, in UTF-8 and UTC, for one thread at a time. Any failure throws Error and
// hangs up; the next call connects again.
class Connection {
 public:
  // `patience` bounds each wait for the server.
  Connection(Login login, Duration patience);

  // The marks are $1, $2 and so on.
  Table query(const std::string& sql, std::span<const std::string> values = {});

  // Commits what `work` did, unless it throws. If this itself throws, the commit may still have
  // happened.
  void transaction(const std::function<void()>& work);

 private:
  void connect();
  void await_result();
  [[noreturn]] void fail(std::string_view cause, const char* state = nullptr);

  Login login_;
  Duration patience_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

}  // namespace crosstalk::postgres
