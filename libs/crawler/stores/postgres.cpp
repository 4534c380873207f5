#include "crawler/sql_store.hpp"
#include "postgres/connection.hpp"

namespace crosstalk::crawler {
namespace {

postgres::Login login_of(const StoreSpec& spec) {
  auto login = postgres::Login::parse(spec.get(spec.jdbc_key("url")));
  if (!login) {
    throw std::invalid_argument{spec.jdbc_key("url") +
                                " must have the form jdbc:postgresql://host[:port]/database."};
  }
  login->keywords.emplace("user", spec.get(spec.jdbc_key("username")));
  login->keywords.emplace("password", spec.get(spec.jdbc_key("password")));
  return *login;
}

class PostgresStore : public SqlStore {
 public:
  explicit PostgresStore(const StoreSpec& spec)
      : SqlStore{spec, crawl::InsertQuery::Marks::numbered},
        connection_{login_of(spec), patience} {}

  void write(std::span<const crawl::Rows> domains) override {
    try {
      connection_.transaction(
          [&] { insert(domains, [this](const Statement& each) { query(each); }); });
    } catch (const postgres::Error& failure) {
      // The classes "data exception" and "integrity constraint violation".
      const std::string& state = failure.state();
      if (state.starts_with("22") || state.starts_with("23")) throw Refused{failure.what()};
      throw;
    }
  }

  bool holds(const crawl::Rows& rows) override {
    try {
      return finds(rows);
    } catch (const postgres::Error& failure) {
      if (failure.state().starts_with("42")) return false;  // This user may only insert.
      throw;
    }
  }

 private:
  Table query(const Statement& statement) override {
    return connection_.query(statement.sql, statement.values);
  }

  postgres::Connection connection_;
};

const StoreKind kind = StoreKind::of<PostgresStore>("jdbc:postgresql");

}  // namespace
}  // namespace crosstalk::crawler
