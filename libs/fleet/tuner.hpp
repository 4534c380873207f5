#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "fleet/holdings.hpp"
#include "fleet/requests.hpp"

namespace crosstalk::fleet {

// Sends one bidder the changes that need no reload: prices, pauses first, and weights.
class Tuner {
 public:
  Tuner(Holdings& holdings, Requests& requests) : holdings_{holdings}, requests_{requests} {}

  void send_pauses(SteadyTime now, std::size_t fleet_size);
  void send_adjustments(SteadyTime now, std::size_t fleet_size);

  // Between these two, the campaign is only ever paused. The second says whether a price may have
  // landed on the new version.
  void begin_reload(const std::string& campaign);
  bool end_reload(const std::string& campaign);

 private:
  // A campaign, and a creative or, for its weights, nothing.
  using Knob = std::pair<std::string, std::string>;

  void set_price(const std::string& campaign, const PriceChange& change, SteadyTime now);
  void check_price(const std::string& campaign, const std::string& creative, SteadyTime now);
  void set_weights(const std::string& campaign, const std::string& weights, SteadyTime now);
  // `record` is told whether the bidder is known to have obeyed.
  void turn(const Knob& knob, protocol::Command command, SteadyTime now,
            const std::function<void(Holding&, bool)>& record);

  Holdings& holdings_;
  Requests& requests_;
  // Each queue goes on after the campaign that it served last, so that none waits for ever.
  std::string last_paused_;
  std::string last_adjusted_;
  // Each command runs on a thread of its own, so two for one knob could land in either order.
  // The value is true once a reload or an earlier command may have crossed it.
  std::map<Knob, bool> unanswered_;
  // A command that went unanswered can still land, after a later one and without a word.
  std::map<Knob, std::pair<SteadyTime, std::function<void()>>> second_looks_;
  // True once a price has been sent during the reload.
  std::map<std::string, bool> reloading_;
};

}  // namespace crosstalk::fleet
