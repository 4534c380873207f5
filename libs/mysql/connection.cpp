#include "mysql/connection.hpp"

#include <absl/time/time.h>
#include <cppconn/driver.h>
#include <cppconn/exception.h>
#include <cppconn/prepared_statement.h>
#include <cppconn/resultset.h>
#include <cppconn/resultset_metadata.h>
#include <cppconn/statement.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "log/log.hpp"
#include "loop/loop.hpp"

namespace crosstalk::mysql {
namespace {

constexpr int tls_failure = 2026;
constexpr Duration trusted_idle_time = 1s;
constexpr std::size_t rows_per_statement_max = 256;
constexpr std::size_t prepared_statements_max = 256;

template <typename T>
std::unique_ptr<T> own(T* object) {
  return std::unique_ptr<T>{object};
}

// These go to MariaDB's Connector/C. Only with sslVerify does it refuse a server without TLS, and
// then it checks the host name too. From 3.4 it verifies unless told not to, but forgives an
// unknown authority unless it was given some.
void ask_for(const Tls& tls, sql::ConnectOptionsMap& options) {
  options["sslVerify"] = tls.mode == Tls::Mode::verified;
  if (tls.mode == Tls::Mode::disabled) return;
  options["sslEnforce"] = true;  // Despite its name: if the server offers it.
  const auto add_file = [&options](const char* option, const std::string& path) {
    if (path.empty()) return;
    if (access(path.c_str(), R_OK) != 0) throw sql::SQLException{"cannot read " + path};
    options[option] = sql::SQLString{path};
  };
  add_file("sslCert", tls.certificate_file);
  add_file("sslKey", tls.key_file);
  add_file("sslCA", tls.ca_file);
  if (tls.mode == Tls::Mode::verified && tls.ca_file.empty())
    add_file("sslCAPath", "/etc/ssl/certs");
}

sql::Connection* connect(const Login& login, Duration patience) {
  const auto seconds = static_cast<int>(std::chrono::ceil<std::chrono::seconds>(patience).count());
  sql::ConnectOptionsMap options;
  options["hostName"] = sql::SQLString{login.server.tcp_url()};
  options["schema"] = sql::SQLString{login.database};
  options["userName"] = sql::SQLString{login.user};
  options["password"] = sql::SQLString{login.password};
  options["OPT_CHARSET_NAME"] = sql::SQLString{"utf8mb4"};
  options["characterSetResults"] = sql::SQLString{"utf8mb4"};
  options["OPT_CONNECT_TIMEOUT"] = std::min(seconds, 5);
  options["OPT_READ_TIMEOUT"] = seconds;
  options["OPT_WRITE_TIMEOUT"] = seconds;
  options["OPT_LOCAL_INFILE"] = 0;
  options["OPT_RECONNECT"] = false;  // It would silently drop a transaction's first half.
  options["CLIENT_FOUND_ROWS"] = true;
  ask_for(login.tls, options);
  try {
    return get_driver_instance()->connect(options);
  } catch (const sql::SQLException& failure) {
    if (failure.getErrorCode() != tls_failure) throw;
    // Older builds of MySQL 5.7 offer only a TLS that OpenSSL no longer speaks.
    if (login.tls.mode == Tls::Mode::preferred) {
      log::warn("MySQL at {} is used in plain text, as sslMode=PREFERRED allows: {}",
                login.server.text(), failure.what());
      Login plain = login;
      plain.tls = {Tls::Mode::disabled};
      return connect(plain, patience);
    }
    // Connector/C 3.3 says no more than this of a certificate for another name.
    if (!std::string_view{failure.what()}.ends_with("SSL server certificate failed")) throw;
    throw sql::SQLException{"its certificate is not for the host name " + login.server.host,
                            failure.getSQLState(), tls_failure};
  }
}

Table read_all(sql::ResultSet& result) {
  std::vector<std::string> columns;
  const unsigned column_count = result.getMetaData()->getColumnCount();
  for (unsigned column = 1; column <= column_count; ++column) {
    columns.push_back(result.getMetaData()->getColumnLabel(column));
  }
  Table table{std::move(columns)};
  while (result.next()) {
    for (unsigned column = 1; column <= column_count; ++column) {
      result.isNull(column) ? table.append({})
                            : table.append(result.getString(column).asStdString());
    }
  }
  return table;
}

}  // namespace

std::string datetime(WallTime time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%E3S", absl::FromUnixMillis(epoch_ms(time)),
                          absl::UTCTimeZone());
}

class Connection::Session {
 public:
  Session(const Login& login, Duration patience) : connection_{connect(login, patience)} {
    execute("SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'", {});
    execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ", {});
    if (login.tls.mode >= Tls::Mode::required &&
        query("SHOW STATUS LIKE 'Ssl_cipher'", {}).at(0, 1) == "") {
      throw sql::SQLException{"the login asks for TLS, which the server does not offer"};
    }
  }

  bool is_alive() { return connection_->isValid(); }

  Table query(std::string_view sql, std::span<const Value> values) {
    if (!values.empty()) return read_all(*own(bound(sql, values).executeQuery()));
    const auto statement = own(connection_->createStatement());
    // Rows that are streamed would just end early if the server killed the query or failed in it.
    statement->setResultSetType(sql::ResultSet::TYPE_SCROLL_INSENSITIVE);
    return read_all(*own(statement->executeQuery(std::string{sql})));
  }

  std::uint64_t execute(std::string_view sql, std::span<const Value> values) {
    if (!values.empty()) return bound(sql, values).executeUpdate();
    return own(connection_->createStatement())->executeUpdate(std::string{sql});
  }

 private:
  sql::PreparedStatement& bound(std::string_view sql, std::span<const Value> values) {
    auto found = prepared_.find(sql);
    if (found == prepared_.end()) {
      if (prepared_.size() >= prepared_statements_max) prepared_.clear();
      found = prepared_.emplace(sql, own(connection_->prepareStatement(std::string{sql}))).first;
    }
    sql::PreparedStatement& statement = *found->second;
    unsigned mark = 0;
    for (const Value& value : values) {
      if (const auto* number = std::get_if<std::int64_t>(&value)) {
        statement.setInt64(++mark, *number);
      } else if (const auto* bytes = std::get_if<std::string>(&value)) {
        statement.setString(++mark, *bytes);
      } else {
        statement.setNull(++mark, 0);
      }
    }
    return statement;
  }

  std::unique_ptr<sql::Connection> connection_;
  std::map<std::string, std::unique_ptr<sql::PreparedStatement>, std::less<>> prepared_;
};

Connection::Connection(Login login, Duration patience)
    : login_{std::move(login)}, patience_{patience} {
  get_driver_instance();  // Its first call is not safe beside other threads.
}

Connection::~Connection() = default;

template <typename Call>
auto Connection::with_session(Call call) {
  try {
    // The server may have hung up since, and that is no reason for this call to fail.
    const SteadyTime now = read_clocks().steady;
    const bool was_idle = now - std::exchange(used_at_, now) > trusted_idle_time;
    if (session_ && was_idle && !session_->is_alive()) session_.reset();
    if (!session_ && in_transaction_) throw sql::SQLException{"the transaction was lost"};
    if (!session_) session_ = std::make_unique<Session>(login_, patience_);
    return call(*session_);
  } catch (const sql::SQLException& failure) {
    session_.reset();
    throw Error{fmt::format("MySQL at {}: {}", login_.server.text(), failure.what()),
                failure.getErrorCode()};
  }
}

Table Connection::query(std::string_view sql, std::span<const Value> values) {
  return with_session([&](Session& session) { return session.query(sql, values); });
}

std::uint64_t Connection::execute(std::string_view sql, std::span<const Value> values) {
  return with_session([&](Session& session) { return session.execute(sql, values); });
}

void Connection::execute_rows(std::string_view sql, std::span<const Value> cells) {
  const std::size_t start = sql.find("(?");
  const std::size_t end = sql.find(')', start) + 1;
  const std::string_view group = sql.substr(start, end - start);
  const std::size_t width = std::ranges::count(group, '?');
  if (cells.size() % width != 0) throw std::logic_error{"The last row is incomplete"};
  while (!cells.empty()) {
    // Powers of two, so that few statements are ever prepared.
    const std::size_t rows = std::bit_floor(std::min(cells.size() / width, rows_per_statement_max));
    std::string statement{sql.substr(0, end)};
    for (std::size_t row = 1; row < rows; ++row) (statement += ',') += group;
    execute(statement += sql.substr(end), cells.first(rows * width));
    cells = cells.subspan(rows * width);
  }
}

void Connection::transaction(const std::function<void()>& work) {
  execute("START TRANSACTION");
  in_transaction_ = true;
  try {
    work();
    execute("COMMIT");
  } catch (...) {
    in_transaction_ = false;
    session_.reset();  // The server rolls back.
    throw;
  }
  in_transaction_ = false;
}

}  // namespace crosstalk::mysql
