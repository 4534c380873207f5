#include "postgres/connection.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <vector>

#include "core/address.hpp"
#include "core/text.hpp"

namespace crosstalk::postgres {
namespace {

using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

Table read_all(const PGresult* result) {
  std::vector<std::string> columns(PQnfields(result));
  const int width = PQnfields(result);
  for (int column = 0; column < width; ++column) columns[column] = PQfname(result, column);
  Table table{std::move(columns)};
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int column = 0; column < width; ++column) {
      table.append(PQgetisnull(result, row, column) != 0 ? Table::Cell{}
                                                         : PQgetvalue(result, row, column));
    }
  }
  return table;
}

}  // namespace

std::optional<Login> Login::parse(std::string_view jdbc_url) {
  constexpr std::string_view scheme = "jdbc:postgresql:";
  if (!jdbc_url.starts_with(scheme)) return std::nullopt;
  const std::size_t mark = std::min(jdbc_url.find('?'), jdbc_url.size());
  std::string_view path = jdbc_url.substr(scheme.size(), mark - scheme.size());
  Login login{{{"host", "localhost"}, {"port", "5432"}}};
  auto& keywords = login.keywords;
  if (path.starts_with("//")) {
    const std::size_t slash = path.find('/', 2);
    if (slash == std::string_view::npos) return std::nullopt;
    keywords.clear();
    for (const std::string_view text : split(path.substr(2, slash - 2), ',')) {
      const auto server = Address::parse(text, 5432);
      if (!server) return std::nullopt;
      const char* comma = keywords.empty() ? "" : ",";
      keywords["host"] += comma + server->host;
      keywords["port"] += comma + std::to_string(server->port);
    }
    path.remove_prefix(slash + 1);
  }
  keywords["dbname"] = decode_url(path);
  for (const std::string_view option :
       split(jdbc_url.substr(std::min(mark + 1, jdbc_url.size())), '&')) {
    const std::size_t equals = std::min(option.find('='), option.size());
    const std::string name = lower_case(option.substr(0, equals));
    const std::string value = decode_url(option.substr(std::min(equals + 1, option.size())));
    for (const char* same : {"user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey"}) {
      if (name == same) keywords[name] = value;
    }
    if (name == "currentschema") keywords["options"] = "-c search_path=" + value;
    if (name == "ssl" && value != "false") keywords.emplace("sslmode", "verify-full");
  }
  return login;
}

Connection::Connection(Login login, Duration patience)
    : login_{std::move(login)}, patience_{patience}, connection_{nullptr, PQfinish} {
  login_.keywords["client_encoding"] = "UTF8";
  login_.keywords["connect_timeout"] = "5";
  login_.keywords["application_name"] = "crosstalk";
}

void Connection::connect() {
  std::vector<const char*> names;
  std::vector<const char*> values;
  for (const auto& [name, value] : login_.keywords) {
    names.push_back(name.c_str());
    values.push_back(value.c_str());
  }
  names.push_back(nullptr);
  connection_.reset(PQconnectdbParams(names.data(), values.data(), 0));
  if (PQstatus(connection_.get()) != CONNECTION_OK) fail(PQerrorMessage(connection_.get()));
  PQsetnonblocking(connection_.get(), 1);
  query("SET TIME ZONE 'UTC'");
}

void Connection::fail(std::string_view cause, const char* state) {
  const std::string message =
      fmt::format("PostgreSQL at {}:{}: {}", login_.keywords["host"], login_.keywords["port"],
                  cause.substr(0, cause.find('\n')));
  const std::string code = state == nullptr ? "" : state;
  connection_.reset();
  throw Error{message, code};
}

// libpq's own blocking calls would wait for ever for a server that has frozen.
void Connection::await_result() {
  PGconn* connection = connection_.get();
  while (true) {
    const int unsent = PQflush(connection);
    if (unsent == 0 && PQisBusy(connection) == 0) return;
    pollfd socket{PQsocket(connection), static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN)};
    if (unsent >= 0 && poll(&socket, 1, static_cast<int>(patience_.count())) == 0) {
      fail("no answer in time");
    }
    if (unsent < 0 || PQconsumeInput(connection) == 0) fail(PQerrorMessage(connection));
  }
}

Table Connection::query(const std::string& sql, std::span<const std::string> values) {
  if (!connection_) connect();
  std::vector<const char*> texts;
  texts.reserve(values.size());
  for (const std::string& value : values) texts.push_back(value.c_str());
  if (PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(texts.size()), nullptr,
                        texts.data(), nullptr, nullptr, 0) == 0) {
    fail(PQerrorMessage(connection_.get()));
  }
  Table table;
  while (true) {
    await_result();
    const Result result{PQgetResult(connection_.get()), PQclear};
    if (!result) return table;
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      fail(PQresultErrorMessage(result.get()), PQresultErrorField(result.get(), PG_DIAG_SQLSTATE));
    }
    table = read_all(result.get());
  }
}

void Connection::transaction(const std::function<void()>& work) {
  query("BEGIN");
  try {
    work();
    query("COMMIT");
  } catch (...) {
    connection_.reset();  // The server rolls back.
    throw;
  }
}

}  // namespace crosstalk::postgres
