#include "gate.hpp"

#include "budget_link/client.hpp"

namespace crosstalk::inventory {
namespace {

using ad_groups::Purse;

// A deployment may have no ad groups, and no controller that serves them.
constexpr Duration first_reply_patience = 1s;

}  // namespace

GateSettings GateSettings::read(Config& config) {
  return {budget_link::read_addresses(config), kafka::Settings::read(config),
          kafka::read_topic(config, "aggregator.insertions_topic", "ad-insertion-input")};
}

Gate::Gate(Host& host, const GateSettings& settings)
    : log_{host, settings.kafka, settings.insertions_topic},
      grants_{host, settings.controllers, [this] { log_.open(); }} {
  const std::array names{"admitted", "no_budget", "no_lease", "unauthorised", "unknown_group"};
  for (std::size_t index = 0; index < names.size(); ++index) {
    verdicts_.at(index) = &host.metrics.counter("insertions_total", "Requests to insert an ad.",
                                                {{"result", names.at(index)}});
  }
  for (const char* path : {"/inventory", "/inventory/", "/inventory/batch"}) {
    host.routes.add(path, {Clearance::read, [this](const auto& request, const auto& respond) {
                             respond(serve(request));
                           }});
  }
  host.routes.add("/inventory/grants", {.handler = [this](const auto&, const auto& respond) {
                    respond({.body = state_json()});
                  }});
}

std::vector<std::string> Gate::problems() const {
  const Purse& purse = grants_.purse();
  const SteadyTime now = read_clocks().steady;
  const bool is_starting = !purse.is_informed() && now < started_at_ + first_reply_patience;
  if (is_starting || (!purse.pockets().empty() && !purse.has_lease(now))) {
    return {"budget-controller is giving no grants."};
  }
  if (!log_.has_room(1, now)) return {"Kafka is not taking insertions."};
  return {};
}

void Gate::drain(const Task& done) {
  grants_.leave([this, done] { log_.flush(done); });
}

http::Response Gate::serve(const http::Request& request) try {
  if (request.method != "POST") return http::refusal(405, "Use POST");
  const auto [is_batch, insertions] = parser_.parse(request.body);
  const Now now = read_clocks();
  if (!grants_.purse().is_informed()) {
    return http::refusal(503, "budget-controller has not yet said which ad groups there are");
  }
  if (!log_.has_room(insertions.size(), now.steady)) {
    return http::refusal(503, "Kafka is not taking insertions");
  }

  http::Response response{.body = is_batch ? "[" : ""};
  std::array<int, verdict_count> counts{};
  for (const ad_groups::Insertion& insertion : insertions) {
    const Verdict verdict = decide(insertion, now);
    ++counts.at(verdict);
    if (response.body.size() > 1) response.body += ',';
    response.body += verdict == admitted ? "true" : verdict == unknown_group ? "null" : "false";
  }
  if (is_batch) response.body += ']';
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts.at(index) > 0) verdicts_.at(index)->Increment(counts.at(index));
  }
  grants_.report_soon(now.steady);

  if (is_batch || counts[unknown_group] == 0) return response;
  return http::refusal(404, fmt::format("There is no ad group {}", insertions.front().group));
} catch (const ad_groups::Invalid& mistake) {
  return http::refusal(400, mistake.what());
}

Gate::Verdict Gate::decide(const ad_groups::Insertion& insertion, Now now) {
  Purse& purse = grants_.purse();
  if (seller_check_) {
    std::optional<Seller> seller;
    if (insertion.names_seller) seller = {insertion.seller_system, insertion.seller_account};
    if (!seller_check_(insertion.domain, seller)) {
      return purse.pockets().contains(insertion.group) ? unauthorised : unknown_group;
    }
  }
  Money reserved;
  const Purse::Answer answer = purse.admit(insertion.group, now.steady, reserved);
  if (answer == Purse::Answer::unknown) return unknown_group;
  if (answer == Purse::Answer::refused) return purse.has_lease(now.steady) ? no_budget : no_lease;
  log_.add(insertion.group, reserved, now);
  return admitted;
}

std::string Gate::state_json() const {
  const Purse& purse = grants_.purse();
  std::string text =
      fmt::format(R"({{"leased":{},"grants":[)", purse.has_lease(read_clocks().steady));
  for (const auto& [group, pocket] : std::map(purse.pockets().begin(), purse.pockets().end())) {
    text += fmt::format(R"({}{{"adGroupId":{},"left":{},"reserve":{},"insertions":{}}})",
                        text.ends_with('[') ? "" : ",", group,
                        std::max(pocket.ceiling - pocket.used, Money{}).text(),
                        pocket.reserve.text(), pocket.insertions);
  }
  return text + "]}";
}

}  // namespace crosstalk::inventory
