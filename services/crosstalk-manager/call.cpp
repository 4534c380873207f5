#include "call.hpp"

#include "core/text.hpp"
#include "loop/loop.hpp"

namespace crosstalk::manager {

Call::Call(api::Request parsed, std::string peer_address, Answer answer)
    : request{std::move(parsed)}, peer{std::move(peer_address)}, answer_{std::move(answer)} {
  for (const auto& [name, value] : request.members) {
    if (!value || name == "username" || name == "password") continue;
    reply[name] =
        name == "async" ? api::Json(equal_ignoring_case(*value, "true")) : api::Json(*value);
  }
}

void Call::succeed() { finish(false); }

void Call::fail(const std::string& message) {
  reply["message"] = message;
  finish(true);
}

void Call::finish(bool error) {
  reply["error"] = error;
  reply["timestamp"] = epoch_ms(read_clocks().wall);
  answer_(reply);
}

}  // namespace crosstalk::manager
