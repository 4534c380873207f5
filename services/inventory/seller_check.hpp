#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace crosstalk::inventory {

struct Seller {
  std::string_view system;
  std::string_view account;
};

// Whether an ad may be shown on `domain`, which is empty if the request names none. The gate calls
// it on the loop for each request, before it reserves anything, so it must not block.
using SellerCheck = std::function<bool(std::string_view domain, const std::optional<Seller>&)>;

}  // namespace crosstalk::inventory
