#include "fleet/requests.hpp"

#include <vector>

namespace crosstalk::fleet {

void Requests::ask(protocol::Command command, SteadyTime deadline, OnAnswer on_answer,
                   std::function<void()> on_late_answer) {
  command.id = wire_.next_id();
  command.to = bidder_;
  awaited_[command.id] = {deadline, std::move(on_answer), std::move(on_late_answer)};
  wire_.send(command);
}

void Requests::tell(protocol::Verb verb) {
  wire_.send({.verb = verb, .id = wire_.next_id(), .to = bidder_});
}

bool Requests::on_response(const protocol::Response& response) {
  if (auto late = overdue_.extract(response.id)) late.mapped().on_late_answer();
  auto request = awaited_.extract(response.id);
  if (request) request.mapped().on_answer(&response);
  return !request.empty();
}

bool Requests::expire(SteadyTime now) {
  std::erase_if(overdue_, [now](const auto& entry) { return entry.second.deadline + 1min < now; });
  std::vector<std::string> expired;
  for (const auto& [id, request] : awaited_) {
    if (request.deadline <= now) expired.push_back(id);
  }
  for (const std::string& id : expired) {
    auto request = awaited_.extract(id);
    request.mapped().on_answer(nullptr);
    if (request.mapped().on_late_answer) overdue_.insert(std::move(request));
  }
  return !expired.empty();
}

}  // namespace crosstalk::fleet
