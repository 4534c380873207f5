#include "api_route.hpp"

#include <algorithm>
#include <set>

#include "call.hpp"
#include "core/text.hpp"
#include "embedded/embedded.hpp"

namespace crosstalk::manager {
namespace {

const std::set<std::string> common_members{"type",     "username", "password", "campaign",
                                           "creative", "bidder",   "async",    "asyncid"};

bool changes_nothing(std::string_view type) {
  return type.starts_with("Get") || type.starts_with("List") || type == "Ping#" ||
         type == "Future#" || type == "Dump#";
}

Call::Answer answer_with(int status, http::Respond respond) {
  return [status, respond = std::move(respond)](const api::Json& reply) {
    respond({.status = status, .body = api::dump(reply) + '\n'});
  };
}

void describe(const http::Request& /*request*/, const http::Respond& respond) {
  respond({.body = std::string{embedded::file("services/crosstalk-manager/openapi.json")}});
}

}  // namespace

ApiRoute::ApiRoute(Host& host, bool only_reads, PassOn pass_on)
    : metrics_{host.metrics}, only_reads_{only_reads}, pass_on_{std::move(pass_on)} {
  host.routes.add("/api", {.needs = Clearance::full,
                           .handler = std::bind_front(&ApiRoute::handle, this),
                           .password_in = api::Request::password_in});
  host.routes.add("/openapi.json", {.needs = Clearance::none, .handler = describe});
  add("Ping#", {}, [](const CallPtr& call) { call->succeed(); });
  add("Future#", {}, [this](const CallPtr& call) { futures_.collect(*call); });
}

CallPtr ApiRoute::defer_if_asked(const CallPtr& call) {
  if (!call->request.flag("async")) return call;
  if (futures_.is_full()) throw api::Failure{"Too many asynchronous commands are under way"};
  CallPtr later = defer(*call);
  call->succeed();
  return later;
}

void ApiRoute::add(std::string type, std::vector<std::string> members, Handler handler) {
  commands_[std::move(type)] = {std::move(members), std::move(handler)};
}

void ApiRoute::handle(const http::Request& http, const http::Respond& respond) {
  if (pass_on_(http, respond)) return;
  if (trim(http.body).empty())
    return Call{{}, http.peer, answer_with(200, respond)}.fail("empty command");
  try {
    dispatch(std::make_shared<Call>(api::Request::parse(http.body), http.peer,
                                    answer_with(200, respond)));
  } catch (const api::BadRequest& refusal) {
    Call{{}, http.peer, answer_with(400, respond)}.fail(refusal.what());
  }
}

void ApiRoute::dispatch(const CallPtr& call) {
  const std::string type = call->request.text("type");
  if (!type.ends_with('#'))
    throw api::BadRequest{"The member type must name a command, such as Ping#"};
  const auto found = commands_.find(type);
  if (found == commands_.end()) {
    call->reply.update({{"type", "Unknown#"}, {"command", type}});
    return call->fail("Unkown command: " + type);  // Spelt as RTB4FREE spells it.
  }
  const Command& command = found->second;
  // Ignoring a misspelt member could turn "stop this bidder" into "stop all bidders".
  for (const auto& [name, value] : call->request.members) {
    if (!common_members.contains(name) && std::ranges::count(command.members, name) == 0) {
      throw api::BadRequest{fmt::format("{} has no member {}", type, name)};
    }
  }
  metrics_.counter("api_commands_total", "API commands received.", {{"type", type}}).Increment();
  if (only_reads_ && !changes_nothing(type)) {
    return call->fail("This manager only observes, and changes nothing. See app.observe_only.");
  }
  try {
    command.handler(call);
  } catch (const api::Failure& failure) {
    call->fail(failure.what());
  }
}

}  // namespace crosstalk::manager
