#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace crosstalk::uploads {

inline constexpr std::string_view misnamed_reason =
    "The name is not like impressions_processed_dk_20220526193204695_17-19_0.parquet, with "
    "impressions or clicks first and a time fourth.";

// What a file's name says. Names that differ only in letter case are of the same file.
struct Name {
  WallTime time;  // Read as UTC. It is the time of every row.
  std::string identity;
  std::string_view kind;  // "impressions" or "clicks".

  // Of {kind}_processed_dk_{yyyyMMddHHmm[ss[SSS]]}_{first}-{last}_{n}.parquet.
  static std::optional<Name> parse(std::string_view file_name);

  friend auto operator<=>(const Name&, const Name&) = default;
};

// Whether it is what copying tools call a file until it is whole, or a marker such as _SUCCESS.
bool is_temporary(std::string_view file_name);

}  // namespace crosstalk::uploads
