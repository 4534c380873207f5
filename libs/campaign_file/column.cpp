#include "campaign_file/column.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "campaign/pacing.hpp"
#include "campaign/typed_text.hpp"
#include "core/money.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign_file {
namespace {

[[noreturn]] void refuse(std::string_view value, std::string_view cause) {
  throw std::invalid_argument{fmt::format("{} {}", campaign::excerpt(value), cause)};
}

std::string whole_number(std::string_view value) {
  const auto number =
      campaign::parse_integer(value.ends_with(".0") ? value.substr(0, value.size() - 2) : value);
  if (!number) refuse(value, "is not a whole number of at most 32 bits");
  return std::to_string(*number);
}

std::string flag_of(std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "true" || word == "yes") return "1";
  if (word == "false" || word == "no") return "0";
  if (!campaign::parse_integer(value)) refuse(value, "is neither true nor false");
  return whole_number(value);
}

std::string decimal_of(std::string_view value, const Column& column) {
  const std::optional<Money> amount = Money::parse(value);
  if (!amount) refuse(value, "is not an amount such as 1250.50, without separators or a currency");
  std::string text = amount->text();
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  const std::size_t point = std::min(text.find('.'), text.size());
  if (text.size() > point + 1 + column.scale) {
    refuse(value, fmt::format("has over {} decimals", column.scale));
  }
  if (point - (text.starts_with('-') ? 1 : 0) > column.size - column.scale) {
    refuse(value, fmt::format("has over {} digits before the point", column.size - column.scale));
  }
  return text;
}

std::string time_of(std::string_view value) {
  if (value.starts_with("0000-00-00")) return "0000-00-00 00:00:00";
  std::string text = campaign::upper_case(value);
  if (text.ends_with("UTC")) text.replace(text.size() - 3, 3, "Z");
  std::ranges::replace(text, 'T', ' ');
  std::ranges::replace(text, '/', '-');
  for (const char* format : {"%E4Y-%m-%d %H:%M:%E*S %Ez", "%E4Y-%m-%d %H:%M:%E*S",
                             "%E4Y-%m-%d %H:%M %Ez", "%E4Y-%m-%d %H:%M", "%E4Y-%m-%d"}) {
    absl::Time time;
    if (text.starts_with("INF") || !absl::ParseTime(format, text, &time, nullptr)) continue;
    return absl::FormatTime("%E4Y-%m-%d %H:%M:%S", time, absl::UTCTimeZone());
  }
  refuse(value, "is not a time such as 2030-12-31, 2030-12-31 18:00 or 2030-12-31T18:00+02:00");
}

}  // namespace

Column Column::of(std::string_view name, std::string_view sql_type, bool nullable) {
  const std::string type = lower_case(sql_type);
  const std::string base = type.substr(0, type.find_first_of("( "));
  const auto number_after = [&type](char mark) {
    const std::size_t start = type.find(mark) + 1;
    return parse_number<std::size_t>(type.substr(start, type.find_first_of(",)", start) - start))
        .value_or(0);
  };
  Column column{.name = std::string{name}, .nullable = nullable};
  if (type.starts_with("tinyint(1)")) {
    column.type = flag;
  } else if (base.ends_with("int")) {
    column.type = integer;
  } else if (base == "decimal") {
    column = {column.name, decimal, number_after('('), number_after(','), nullable};
  } else if (base == "double" || base == "float") {
    column.type = base == "double" ? real : single;
  } else if (base == "datetime" || base == "timestamp") {
    column.type = time;
  } else if (base == "varchar" || base == "char") {
    column.size = number_after('(');
  }
  return column;
}

std::string Column::canonical(std::string_view value) const {
  if (type == text) {
    const auto starts_letter = [](char byte) { return (byte & 0xC0) != 0x80; };
    if (size > 0 && std::cmp_greater(std::ranges::count_if(value, starts_letter), size)) {
      refuse(value, fmt::format("has over {} characters, which is all the column holds", size));
    }
    return std::string{value};
  }
  value = trim(value);
  if (type == flag) return flag_of(value);
  if (type == integer) return whole_number(value);
  if (type == decimal) return decimal_of(value, *this);
  if (type == time) return time_of(value);
  if (type == pacing) {
    if (!campaign::parse_pacing(value))
      refuse(value, fmt::format("is not {}", campaign::pacing_choices));
    return lower_case(value);
  }
  const std::optional<double> number = campaign::parse_finite(value);
  if (!number) refuse(value, "is not a number");
  // MySQL gives six digits of a FLOAT back.
  return type == single ? fmt::format("{:.6g}", *number) : fmt::format("{}", *number);
}

}  // namespace crosstalk::campaign_file
