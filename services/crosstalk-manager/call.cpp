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

audit::Entry Call::audit_entry(std::string subject, const api::Json& before,
                               const api::Json& after) const {
  constexpr std::size_t name_size_max = 100;
  const std::string user = request.text("username");
  const std::string caller = user.empty() || user.size() > name_size_max ? peer : user + '@' + peer;
  return {read_clocks().wall, caller,          request.text("type"), std::move(subject),
          api::dump(before),  api::dump(after)};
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
