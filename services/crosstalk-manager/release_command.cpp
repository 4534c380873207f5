#include "api/parse.hpp"
#include "call.hpp"
#include "commands.hpp"
#include "daemon_client/daemon_client.hpp"
#include "http_client/client.hpp"

namespace crosstalk::manager {
namespace {

constexpr int waiting_max = 16;
constexpr Duration controller_patience = 10s;

struct Outcome {
  std::optional<Money> released;
  std::string fault;
  bool was_refused = false;  // Otherwise it may have been done, even after a fault.
};

// It blocks.
Outcome release_at(const http_client::Settings& controller, const std::string& campaign) try {
  const auto [status, body] =
      http_client::Client{controller}.post("/missing/release", api::dump({{"campaign", campaign}}));
  const api::Json reply = api::parse(body).value_or(api::Json::object());
  const auto released = Money::parse(api::text_of(reply, "released"));
  if (status == 200 && released) return {released};
  return {.fault = fmt::format("budget-controller answered {}: {}", status,
                               api::text_of(reply, "message")),
          .was_refused = status >= 400 && status < 500};
} catch (const std::exception& failure) {
  return {.fault = fmt::format("budget-controller has not answered: {}", failure.what())};
}

class ReleaseCommand {
 public:
  ReleaseCommand(const Parts& parts, const Settings& settings, const Access& access)
      : parts_{parts},
        protected_{settings.protected_campaigns},
        controller_{for_daemon(settings.tls, {.url = settings.controller_url,
                                              .finds_leader = true,
                                              .timeout = controller_patience,
                                              .password = access.password})} {}

  void begin(const CallPtr& call) {
    require_whole_campaign(*call);
    const std::string id = parts_.campaign_of(*call).id;
    require_unprotected(protected_, id);
    if (waiting_ >= waiting_max) throw api::Failure{"Too many releases are under way"};
    ++waiting_;
    worker_.post([this, call, id] {
      parts_.loop.post(
          [this, call, id, outcome = release_at(controller_, id)] { finish(call, id, outcome); });
    });
  }

 private:
  void finish(const CallPtr& call, const std::string& id, const Outcome& outcome) {
    --waiting_;
    if (outcome.was_refused) return call->fail(outcome.fault);
    const api::Json members{{"released", api::amount(outcome.released)}};
    parts_.keeper.commit(call->audit_entry("campaign " + id, nullptr, members),
                         [call, outcome, members](bool /*stored*/) {
                           if (!outcome.released) return call->fail(outcome.fault);
                           call->reply.update(members);
                           call->succeed();
                         });
  }

  Parts parts_;
  std::vector<std::string> protected_;
  const http_client::Settings controller_;
  int waiting_ = 0;
  Worker worker_;
};

}  // namespace

void add_release_command(ApiRoute& api, const Parts& parts, const Settings& settings,
                         const Access& access) {
  api.add("ReleaseMissing#", {},
          std::bind_front(&ReleaseCommand::begin,
                          std::make_shared<ReleaseCommand>(parts, settings, access)));
}

}  // namespace crosstalk::manager
