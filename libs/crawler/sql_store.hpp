#pragma once

#include <optional>

#include "core/table.hpp"
#include "crawl/insert_query.hpp"
#include "crawler/store.hpp"

namespace crosstalk::crawler {

// A database with the user's own tables and statements.
class SqlStore : public Store {
 public:
  crawl::DomainList read() override;
  bool accumulates() const override { return true; }

 protected:
  using Statement = crawl::InsertQuery::Statement;
  static constexpr Duration patience = 2min;  // The user's query can be a heavy one.

  SqlStore(const StoreSpec& spec, crawl::InsertQuery::Marks marks);

  virtual Table query(const Statement& statement) = 0;
  // Hands `execute` each statement that inserts the records.
  void insert(std::span<const crawl::Rows> domains,
              const std::function<void(const Statement&)>& execute) const;
  // Whether the table has such a row, as far as the insert statement shows where to look.
  bool finds(const crawl::Rows& rows);

 private:
  std::string select_;
  bool appends_date_ = false;
  std::optional<crawl::InsertQuery> insert_;
};

}  // namespace crosstalk::crawler
