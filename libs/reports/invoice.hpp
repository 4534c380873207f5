#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"
#include "reports/calendar.hpp"

namespace crosstalk::reports {

// Of a date such as 01/02/2026.
enum class DateOrder { day_first, month_first };

struct InvoiceLine {
  Day day;
  std::string campaign;  // An id, or a name.
  Money amount;
};

// An exchange's CSV file, without its lines of totals. Without `order`, the file's own dates must
// show it. Throws csv::Unreadable.
std::vector<InvoiceLine> read_invoice(std::string_view bytes, std::optional<DateOrder> order = {});

}  // namespace crosstalk::reports
