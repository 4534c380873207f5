#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/terms.hpp"
#include "mysql/connection.hpp"

// The budget, price and pacing of one campaign or creative. These calls block.
namespace crosstalk::manager {

struct RowName {
  std::string campaign;
  std::string creative;              // Empty for the campaign itself.
  std::optional<CreativeKind> kind;  // If empty, a banner comes before a video.
};

struct MoneyRow {
  std::optional<CreativeKind> kind;  // Empty for a campaign.
  std::int64_t id = 0;
  Limits limits;  // As stored: NULL is empty, and 0 is 0.
  Money price;    // Per impression.
  std::string deals;
  std::string pacing;  // Only after read_pacing().

  // Such as "banner 12".
  std::string subject() const;
  bool operator==(const MoneyRow&) const = default;
};

enum class Intent { read, change };

std::optional<MoneyRow> read_row(mysql::Connection& connection, const RowName& name, Intent intent);
std::string read_pacing(mysql::Connection& connection, std::int64_t campaign);
// Writes the columns that differ.
void write_row(mysql::Connection& connection, const MoneyRow& before, const MoneyRow& after);

}  // namespace crosstalk::manager
