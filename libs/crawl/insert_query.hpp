#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "crawl/rows.hpp"

namespace crosstalk::crawl {

// A user's statement with the marks :insertDate, :sourceDomain, :adServingDomain,
// :publisherAccId, :accType and :certAuthId.
class InsertQuery {
 public:
  enum class Marks { question, numbered };  // "?", or "$1".

  struct Statement {
    std::string sql;
    std::vector<std::string> values;
  };

  // Throws std::invalid_argument for any other mark.
  InsertQuery(std::string_view sql, Marks marks);

  // Inserts the first records of `rows`, and takes them off it. A plain INSERT ... VALUES takes
  // many at once.
  Statement take(Rows& rows) const;

  // Finds a row if `rows` were inserted. Nothing if the statement does not show where they go.
  std::optional<Statement> probe(const Rows& rows) const;

 private:
  std::string with_marks(std::string_view text, std::size_t& count) const;

  Marks marks_;
  std::string sql_;                  // With a NUL for each mark.
  std::vector<std::size_t> fields_;  // Of each mark.
  std::string values_group_;         // If it can be repeated, at the end of `sql_`.
  std::string probe_;                // Its marks are the date and the domain.
};

}  // namespace crosstalk::crawl
