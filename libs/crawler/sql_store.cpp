#include "crawler/sql_store.hpp"

#include "core/text.hpp"
#include "loop/loop.hpp"

namespace crosstalk::crawler {

SqlStore::SqlStore(const StoreSpec& spec, crawl::InsertQuery::Marks marks) {
  if (!spec.is_written) {
    select_ = spec.require(spec.jdbc_key("sqlquery"));
    appends_date_ = equal_ignoring_case(spec.get(spec.jdbc_key("appenddate")), "true");
    return;
  }
  const std::string sql = spec.require(spec.jdbc_key("insertquery"));
  try {
    insert_.emplace(sql, marks);
  } catch (const std::invalid_argument& mistake) {
    throw std::invalid_argument{spec.jdbc_key("insertquery") + " " + mistake.what()};
  }
}

crawl::DomainList SqlStore::read() {
  const std::string yesterday = std::to_string(crawl::day_number(read_clocks().wall) - 1);
  const Table table = query({appends_date_ ? select_ + yesterday : select_});
  std::string lines;
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    (lines += trim(table.at(row, 0).value_or(""))) += '\n';
  }
  return crawl::read_domain_list(lines);
}

void SqlStore::insert(std::span<const crawl::Rows> domains,
                      const std::function<void(const Statement&)>& execute) const {
  for (crawl::Rows rows : domains) {
    while (!rows.records.empty()) execute(insert_->take(rows));
  }
}

bool SqlStore::finds(const crawl::Rows& rows) {
  const auto probe = insert_->probe(rows);
  return probe && query(*probe).row_count() > 0;
}

}  // namespace crosstalk::crawler
