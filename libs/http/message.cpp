#include "http/message.hpp"

#include "api/json.hpp"

namespace crosstalk::http {

Response refusal(int status, std::string_view message) {
  return {.status = status, .body = api::dump({{"error", true}, {"message", message}}) + '\n'};
}

}  // namespace crosstalk::http
