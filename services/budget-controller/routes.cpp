#include "routes.hpp"

#include "api/parse.hpp"

namespace crosstalk::controller {
namespace {

using entries::Outcome;

http::Response response_to(Outcome outcome) {
  switch (outcome) {
    case Outcome::booked:
      return {.body = R"({"error":false,"booked":true})"};
    case Outcome::repeated:
      return {.body = R"({"error":false,"booked":false})"};
    case Outcome::conflict:
      return http::refusal(409, "This reference is already booked, with other lines");
    case Outcome::too_large:
      return http::refusal(400, "All entries together may move at most 4 billion");
    case Outcome::unknown:
      break;
  }
  return http::refusal(503,
                       "The ledger cannot be written now, and the entry may yet be booked. Send it "
                       "again with the same reference");
}

void book(Keeper& keeper, const http::Request& request, const http::Respond& respond) try {
  if (request.method != "POST") return respond(http::refusal(405, "Use POST"));
  entries::Entry entry = entries::parse(request.body, read_clocks().wall);
  entry.caller += '@' + request.peer;
  keeper.enter(std::move(entry), [respond](Outcome outcome) { respond(response_to(outcome)); });
} catch (const entries::Invalid& fault) {
  respond(http::refusal(400, fault.what()));
}

void flush(Keeper& keeper, const http::Respond& respond) {
  keeper.flush([respond](bool stored) {
    respond(stored ? http::Response{.body = R"({"error":false})"}
                   : http::refusal(503, "The ledger cannot be written now"));
  });
}

}  // namespace

void add_routes(http::Router& routes, Leadership& leadership, Keeper& keeper) {
  routes.add("/entries",
             leadership.only_leading([&keeper](const auto& request, const auto& respond) {
               book(keeper, request, respond);
             }));
  routes.add("/flush",
             leadership.only_leading([&keeper](const auto& /*request*/, const auto& respond) {
               flush(keeper, respond);
             }));
}

void add_release_route(http::Router& routes, Leadership& leadership,
                       std::function<std::optional<Money>(const std::string&)> release) {
  const auto handle = [release = std::move(release)](const http::Request& request,
                                                     const http::Respond& respond) {
    if (request.method != "POST") return respond(http::refusal(405, "Use POST"));
    const std::optional<api::Json> body = api::parse(request.body);
    const std::string campaign = body && body->is_object() ? api::text_of(*body, "campaign") : "";
    if (campaign.empty())
      return respond(http::refusal(400, "Send a JSON object that names a campaign"));
    const std::optional<Money> released = release(campaign);
    if (!released) return respond(http::refusal(503, "budget-controller has not caught up yet"));
    respond({.body = api::dump({{"error", false}, {"released", api::amount(*released)}})});
  };
  routes.add("/missing/release", leadership.only_leading(handle));
}

}  // namespace crosstalk::controller
