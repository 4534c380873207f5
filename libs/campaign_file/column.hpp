#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace crosstalk::campaign_file {

using Cell = std::optional<std::string>;

// A column's SQL type, as far as it decides which texts are the same value.
struct Column {
  enum Type { text, flag, integer, decimal, real, single, time, pacing };

  std::string name;
  Type type = text;
  std::size_t size = 0;   // Characters of text, or digits of a decimal. 0 is not checked.
  std::size_t scale = 0;  // Decimals.
  bool nullable = true;

  // `sql_type` is such as "decimal(15,6)".
  static Column of(std::string_view name, std::string_view sql_type, bool nullable);

  bool is_number() const { return type != text && type != time && type != pacing; }
  // The one spelling of a value. Throws std::invalid_argument, with the cause, for one that MySQL
  // would refuse, cut or round.
  std::string canonical(std::string_view value) const;
};

}  // namespace crosstalk::campaign_file
