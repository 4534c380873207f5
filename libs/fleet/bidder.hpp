#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/lists.hpp"
#include "fleet/loader.hpp"

namespace crosstalk::fleet {

// A bidder's own counts since it started, or their growth in a second.
struct Traffic {
  double requests = 0;
  double bids = 0;
  double wins = 0;
};

// From a bidder's status map.
struct Status {
  std::string name;
  std::string origin;  // New at each start of the bidder.
  bool stopped = false;
  std::vector<std::string> campaigns;
  std::string json;  // The whole map.
  Traffic traffic;
};

struct Surroundings {
  Wire& wire;
  const Plan& plan;
  const Orders& orders;
  Memory& memory;
};

// The section of the memory that is about one bidder.
inline constexpr std::string_view bidder_section_prefix = "bidder ";
std::string bidder_section(const std::string& name);

// Brings one running bidder process to the wanted state.
class Bidder {
 public:
  Bidder(const std::string& name, const Surroundings& surroundings, CampaignList& list,
         SteadyTime now);

  void on_status(const Status& status, SteadyTime now);
  void on_response(const protocol::Response& response, SteadyTime now);
  void review(const std::string& campaign) { holdings_.review(campaign); }

  void ask_for_listing_again() { listed_ = false; }
  // For a question of an operator's. `on_answer` is never called if the bidder goes first.
  void ask(protocol::Command command, SteadyTime deadline, Requests::OnAnswer on_answer) {
    requests_.ask(std::move(command), deadline, std::move(on_answer));
  }

  // Sends all that is due, apart from reloads that must wait for their turn.
  void step(SteadyTime now, std::size_t fleet_size);
  // Begins one of those, if there is one and the bidder can take it.
  void take_turn(SteadyTime now);

  // Whether a halt would cost it bids.
  bool is_serving() const;
  // Whether it is alive and has long ignored a pause, so that only the deadman key can stop it.
  bool is_runaway() const { return runaway_; }
  bool has_failed_to_load(const std::string& campaign) const {
    return loader_.has_failed(campaign);
  }
  bool is_reloading() const { return loader_.is_busy(); }
  // Empty until it has said.
  std::optional<bool> running() const { return running_; }
  const Holdings& holdings() const { return holdings_; }
  // Empty until its first status map.
  const std::string& status_json() const { return status_json_; }
  // Between its last two status maps.
  const std::optional<Traffic>& rates() const { return rates_; }
  SteadyTime last_heard() const { return last_heard_; }
  SteadyTime last_turn() const { return last_turn_; }

 private:
  bool must_stay_stopped() const;
  bool owes_a_stop() const;
  bool may_reload() const;
  bool is_safe_to_run() const;
  bool lacks_lists() const;
  void ask_for_listing(SteadyTime now);
  void keep_stopped(SteadyTime now);
  void start(SteadyTime now);
  void measure(const Traffic& traffic, SteadyTime now);
  void on_reloaded(bool sure);

  std::string name_;
  const Plan& plan_;
  const Orders& orders_;
  Requests requests_;
  Holdings holdings_;
  Tuner tuner_{holdings_, requests_};
  Loader loader_;
  Lists lists_;
  std::string status_json_;
  Traffic traffic_;
  std::optional<SteadyTime> traffic_at_;
  std::optional<Traffic> rates_;

  bool listed_ = false;  // Whether `holdings_` has the same campaigns as the bidder.
  bool listing_ = false;
  bool starting_ = false;
  bool runaway_ = false;
  std::optional<SteadyTime> ignoring_since_;
  std::optional<bool> running_;
  SteadyTime stop_at_ = SteadyTime::min();
  SteadyTime start_at_ = SteadyTime::min();
  SteadyTime last_heard_;
  SteadyTime last_turn_ = SteadyTime::min();
  std::optional<SteadyTime> tune_from_;  // Set by the first listing, as is the next.
  SteadyTime list_again_at_ = SteadyTime::max();
};

}  // namespace crosstalk::fleet
