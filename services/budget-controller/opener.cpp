#include "opener.hpp"

#include <future>

#include "api/parse.hpp"
#include "core/text.hpp"
#include "elastic/reply.hpp"

namespace crosstalk::controller {
namespace {

using api::Json;

constexpr Duration poll_period = 50ms;
constexpr Duration catch_up_patience = 20s;
constexpr Duration manual_period = 2s;
constexpr int pending_max = 4;

ImportOrder order_in(const http::Request& request, const budget::Zone& zone) {
  const Json body = api::parse(request.body).value_or(nullptr);
  if (!body.contains("dry_run")) throw std::invalid_argument{"Send a JSON object with dry_run"};
  const WallTime now = read_clocks().wall;
  ImportOrder order{.caller = body.value("caller", "").substr(0, 200) + '@' + request.peer,
                    .dry_run = body.at("dry_run"),
                    .as_of = from_epoch_ms(body.value("as_of_ms", epoch_ms(now))),
                    .is_last_part = !body.value("more", false)};
  if (order.as_of > now || order.as_of < now - 24h * 3650) {
    throw std::invalid_argument{"The time of the figures must be within the last ten years"};
  }
  if (body.contains("campaigns")) {
    // Figures as of 14:00 sharp describe the hour that ends then.
    order.statement = elastic::read_simulation(api::dump(body.at("campaigns")),
                                               budget::Periods::at(order.as_of - 1ms, zone));
  }
  return order;
}

Json summary_of(const std::vector<wins::Line>& lines, const budget::Zone& zone) {
  const budget::Periods now = budget::Periods::at(read_clocks().wall, zone);
  std::map<std::string, budget::CampaignAccount> accounts;
  for (const wins::Line& line : lines) accounts[line.key.campaign].add(line, now);
  Json campaigns = Json::array();
  for (const auto& [campaign, account] : accounts) {
    const budget::Spend added = account.whole.spend(now);
    campaigns.push_back({{"campaign", campaign},
                         {"total", api::amount(added.total)},
                         {"daily", api::amount(added.daily)},
                         {"hourly", api::amount(added.hourly)}});
  }
  return {{"error", false}, {"added", std::move(campaigns)}};
}

}  // namespace

template <typename Result>
Result Opener::await(const std::function<void(std::function<void(Result)>)>& begin) {
  const auto promise = std::make_shared<std::promise<Result>>();
  std::future<Result> result = promise->get_future();
  loop_.post([begin, promise] { begin([promise](Result value) { promise->set_value(value); }); });
  while (result.wait_for(poll_period) != std::future_status::ready) {
    if (stopping_) throw std::runtime_error{"the controller is stopping"};
  }
  return result.get();
}

Opener::Opener(Host& host, const Settings& settings, Leadership& leadership, Keeper& keeper,
               CompleteAt complete_at)
    : loop_{host.loop},
      settings_{settings},
      keeper_{keeper},
      complete_at_{std::move(complete_at)},
      is_needed_{settings.history == History::manual ||
                 (settings.history == History::import && settings.elk.names_a_server())},
      ticker_{host.loop},
      import_{settings,
              {.catch_up = [this] { catch_up(); },
               .enter =
                   [this](const entries::Entry& entry) {
                     return await<entries::Outcome>(
                         [this, entry](const auto& done) { keeper_.enter(entry, done); });
                   }}} {
  host.routes.add("/import-spend", leadership.only_leading(std::bind_front(&Opener::serve, this)));
  if (is_needed_) ticker_.every(poll_period, [this] { step(); });
}

std::optional<std::string> Opener::problem() const {
  if (is_open()) return std::nullopt;
  std::string cause = "They are being taken from Elasticsearch.";
  if (keeper_.book() == nullptr) {
    cause = "They are looked for once impressions-consumer has connected.";
  } else if (!fault_.empty()) {
    cause = fmt::format("Taking them failed, and is tried again: {}.", fault_);
  } else if (settings_.history == History::manual) {
    cause = "elk.history is manual.";
  }
  return fmt::format(
      "No campaign runs until the ledger has opening balances. {} To give them yourself, run "
      "crosstalkctl import-spend [FILE]. If the site has no roll-ups, set elk.total_index to "
      "none. If there is no history at all, set elk.history to none.",
      cause);
}

void Opener::look_again() {
  opened_ = false;
  due_at_ = {};
}

void Opener::step() {
  if (pending_ > 0 || keeper_.book() == nullptr || read_clocks().steady < due_at_) return;
  due_at_ = SteadyTime::max();
  const auto settled = std::make_shared<bool>(false);
  start(
      [this, settled] {
        // A restart must not wait for Elasticsearch.
        if (import_.is_opened()) loop_.post([this] { opened_ = true; });
        *settled = import_.is_settled();
        if (!*settled) import_.run_unasked();
      },
      [this, settled](const std::string& fault) {
        fault_ = fault;
        fault.empty() ? outage_.recovered() : outage_.failed(fault);
        if (fault.empty()) retry_.reset();
        const Duration wait = opened_         ? settling_.next()
                              : fault.empty() ? manual_period
                                              : retry_.next();
        if (!*settled) due_at_ = std::min(due_at_, read_clocks().steady + wait);
      });
}

void Opener::serve(const http::Request& request, const http::Respond& respond) try {
  if (request.method != "POST") return respond(http::refusal(405, "Use POST"));
  if (pending_ >= pending_max) return respond(http::refusal(503, "Other imports are under way"));
  const auto lines = std::make_shared<std::vector<wins::Line>>();
  start([this, lines, order = order_in(request, settings_.zone)] { *lines = import_.run(order); },
        [this, lines, respond](const std::string& fault) {
          respond(fault.empty()
                      ? http::Response{.body = api::dump(summary_of(*lines, settings_.zone))}
                      : http::refusal(503, "The import failed: " + fault));
        });
} catch (const std::exception& mistake) {
  respond(http::refusal(400, mistake.what()));
}

void Opener::start(Task work, std::function<void(const std::string&)> done) {
  ++pending_;
  worker_.post([this, work = std::move(work), done = std::move(done)]() mutable {
    std::string fault;
    try {
      if (stopping_) return;
      work();
      if (import_.is_opened()) loop_.post([this] { opened_ = true; });
    } catch (const std::exception& cause) {
      fault = cause.what();
    }
    loop_.post([this, done = std::move(done), fault] {
      --pending_;
      done(fault);
    });
  });
}

void Opener::catch_up() {
  const SteadyTime start = read_clocks().steady;
  while (!await<bool>([this, start](const auto& done) {
    complete_at_() >= start ? keeper_.flush(done) : done(false);
  })) {
    if (read_clocks().steady > start + catch_up_patience) {
      throw std::runtime_error{"the ledger has not caught up with Kafka yet"};
    }
    std::this_thread::sleep_for(poll_period);
  }
}

}  // namespace crosstalk::controller
