#include <algorithm>

#include "call.hpp"
#include "commands.hpp"
#include "fleet/weights.hpp"

namespace crosstalk::manager {
namespace {

constexpr Duration answer_patience = 3s;

struct Outcome {
  bool error = true;
  std::string message = "Timed out";
};

// `message` is for when there is no bidder, or all have succeeded.
void report(Call& call, const std::map<std::string, Outcome>& outcomes, std::string message) {
  bool failed = false;
  api::Json& results = call.reply["results"] = api::Json::array();
  for (const auto& [bidder, outcome] : outcomes) {
    results.push_back({{"bidder", bidder}, {"error", outcome.error}, {"message", outcome.message}});
    if (outcome.error && !std::exchange(failed, true)) message = bidder + ": " + outcome.message;
  }
  call.reply["message"] = message;
  failed ? call.fail(message) : call.succeed();
}

// Empty text or null ends the rotation.
std::string weights_in(const api::Request& request, const campaign::Campaign& campaign) {
  if (!request.has("weights")) throw api::Failure{"SetWeights# needs the member weights"};
  const auto weights = fleet::parse_weights(request.text("weights"));
  if (!weights)
    throw api::Failure{
        "The member weights must name each creative once, with a whole number, as in 12=70,13=30"};
  for (const auto& [id, weight] : *weights) {
    if (std::ranges::count(campaign.creatives, id, &campaign::Creative::id) == 0)
      throw api::Failure{"No such creative " + id};
  }
  if (!weights->empty() &&
      std::ranges::all_of(*weights, [](const auto& entry) { return entry.second == 0; })) {
    throw api::Failure{"At least one weight must be above 0"};
  }
  return fleet::to_text(*weights);
}

void set_weights(ApiRoute& api, const Parts& parts, const CallPtr& call) {
  parts.require_orders();
  const std::string id = parts.campaign_of(*call).id;
  const std::string weights = weights_in(call->request, parts.campaign_of(*call));
  const audit::Entry entry =
      call->audit_entry("campaign " + id, {{"weights", parts.orders.weights(id).value_or("")}},
                        {{"weights", weights}});
  parts.orders.set_weights(id, weights);
  parts.plan.review(id, read_clocks().wall);

  const auto has_them = [id](const auto& entry_of_bidder) {
    const fleet::Difference left = entry_of_bidder.second.holdings().difference(id);
    return !left.weights && left.reload != fleet::Reload::add;
  };
  parts.waits.until(
      [parts, has_them] { return std::ranges::all_of(parts.bidders(), has_them); },
      [parts, has_them, later = api.defer(*call), done = "Campaign weights set to: " + weights] {
        std::map<std::string, Outcome> outcomes;
        for (const auto& bidder : parts.bidders()) {
          outcomes[bidder.first] = has_them(bidder) ? Outcome{false, done} : Outcome{};
        }
        report(*later, outcomes, done);
      });
  parts.commit_order(call, entry, [call] { call->succeed(); });
}

void get_weights(ApiRoute& api, const Parts& parts, const CallPtr& call) {
  const std::string id = parts.campaign_of(*call).id;
  const std::string weights = parts.orders.weights(id).value_or("");
  const auto outcomes = std::make_shared<std::map<std::string, Outcome>>();
  const auto answered = std::make_shared<std::size_t>(0);
  for (auto& [name, bidder] : parts.bidders()) {
    Outcome& outcome = (*outcomes)[name];
    if (!bidder.holdings().contains(id)) {
      outcome = {false, "The campaign is not loaded"};
      ++*answered;
      continue;
    }
    bidder.ask({.verb = protocol::Verb::get_weights, .name = id},
               read_clocks().steady + answer_patience,
               [outcomes, answered, &outcome](const protocol::Response* answer) {
                 ++*answered;
                 if (answer != nullptr)
                   outcome = {!answer->ok, answer->ok ? answer->target : answer->message};
               });
  }
  // The bidders' own texts give running totals, so the summary is made from the order.
  const std::string summary = weights.empty()
                                  ? "No weights assigned for " + id
                                  : fmt::format("Weights for {} set to: {}", id, weights);
  parts.waits.until(
      [outcomes, answered] { return *answered == outcomes->size(); },
      [outcomes, summary, later = api.defer(*call)] { report(*later, *outcomes, summary); });
  call->reply["weights"] = weights;
  call->succeed();
}

}  // namespace

void add_weight_commands(ApiRoute& api, const Parts& parts) {
  api.add("SetWeights#", {"weights"}, std::bind_front(set_weights, std::ref(api), parts));
  api.add("GetWeights#", {}, std::bind_front(get_weights, std::ref(api), parts));
}

}  // namespace crosstalk::manager
