#include <algorithm>
#include <array>

#include "crawler/sql_store.hpp"
#include "http_client/client.hpp"
#include "mysql/connection.hpp"

namespace crosstalk::crawler {
namespace {

// A null, a repeat, a range, a cut value, two wrong values, a long one, a foreign key, two CHECKs.
constexpr std::array faults_of_data{1048, 1062, 1264, 1265, 1292, 1366, 1406, 1452, 3819, 4025};
constexpr std::array denials_of_select{1142, 1143};

mysql::Login login_of(const StoreSpec& spec) {
  std::string url = spec.get(spec.jdbc_key("url"));
  const auto add = [&](const std::string& option, const std::string& key) {
    const std::string value = spec.get(spec.jdbc_key(key));
    if (value.empty()) return;
    url += (url.find('?') == url.npos ? "?" : "&") + option + "=" + http_client::escape(value);
  };
  add("user", "username");
  add("password", "password");
  std::string mistake;
  const auto login = mysql::Login::parse(url, &mistake);
  if (!mistake.empty()) throw std::invalid_argument{spec.jdbc_key("url") + ' ' + mistake};
  if (!login) {
    throw std::invalid_argument{spec.jdbc_key("url") +
                                " must have the form jdbc:mysql://host[:port]/database, and " +
                                spec.jdbc_key("username") + " must be set."};
  }
  return *login;
}

mysql::Values values_of(const std::vector<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

class MysqlStore : public SqlStore {
 public:
  explicit MysqlStore(const StoreSpec& spec)
      : SqlStore{spec, crawl::InsertQuery::Marks::question},
        connection_{login_of(spec), patience} {}

  void write(std::span<const crawl::Rows> domains) override {
    const auto execute = [this](const Statement& each) {
      connection_.execute(each.sql, values_of(each.values));
    };
    try {
      connection_.transaction([&] { insert(domains, execute); });
    } catch (const mysql::Error& failure) {
      if (std::ranges::count(faults_of_data, failure.code()) > 0) throw Refused{failure.what()};
      throw;
    }
  }

  bool holds(const crawl::Rows& rows) override {
    try {
      return finds(rows);
    } catch (const mysql::Error& failure) {
      if (std::ranges::count(denials_of_select, failure.code()) > 0) return false;
      throw;
    }
  }

 private:
  Table query(const Statement& statement) override {
    return connection_.query(statement.sql, values_of(statement.values));
  }

  mysql::Connection connection_;
};

const StoreKind mysql_kind = StoreKind::of<MysqlStore>("jdbc:mysql");
const StoreKind mariadb_kind = StoreKind::of<MysqlStore>("jdbc:mariadb");

}  // namespace
}  // namespace crosstalk::crawler
