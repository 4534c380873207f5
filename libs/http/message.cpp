#include "http/message.hpp"

#include <fmt/core.h>

namespace crosstalk::http {

Response refusal(int status, std::string_view message) {
  return {.status = status,
          .body = fmt::format("{{\"error\":true,\"message\":\"{}\"}}\n", message)};
}

}  // namespace crosstalk::http
