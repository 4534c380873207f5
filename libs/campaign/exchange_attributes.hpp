#pragma once

#include <span>

#include "campaign/json.hpp"
#include "campaign/row.hpp"

namespace crosstalk::campaign {

struct ExchangeAttributes {
  JsonObject extensions;
  std::optional<JsonObject> adx;
};

// From one creative's rows of `exchange_attributes`. Of two with the same name, the later wins.
ExchangeAttributes read_exchange_attributes(const Source& source, std::span<const std::size_t> rows,
                                            Problems& problems);

}  // namespace crosstalk::campaign
