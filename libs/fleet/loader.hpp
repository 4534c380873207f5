#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/campaign_list.hpp"
#include "fleet/holdings.hpp"
#include "fleet/requests.hpp"
#include "fleet/retries.hpp"
#include "fleet/tuner.hpp"

namespace crosstalk::fleet {

// Sends one bidder its adds and deletes, one at a time. Each halts the bidder for a moment, and
// leaves it running even if it was stopped.
class Loader {
 public:
  struct Parts {
    const Plan& plan;
    CampaignList& list;
    Holdings& holdings;
    Requests& requests;
    Tuner& tuner;
  };
  // Called after each command that may have restarted the bidder, with whether its outcome is sure.
  using OnDone = std::function<void(bool sure)>;

  Loader(Parts parts, OnDone on_done) : parts_{parts}, on_done_{std::move(on_done)} {}
  ~Loader() { drop_load(); }
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  // Sees a load that has begun past the barrier, and starts any urgent removal.
  void step(SteadyTime now);
  // Begins an add or a removal, if there is one to do.
  void begin(SteadyTime now);
  // Gives up a load whose command has not been sent.
  void withdraw();

  // Whether the last add of the campaign, as it is wanted now, has failed.
  bool has_failed(const std::string& campaign) const;
  bool is_busy() const { return commanded_ || load_; }
  bool awaits_bidder() const { return commanded_; }

 private:
  struct Load {
    std::vector<WantedPtr> versions;
    CampaignList::Revision revision = 0;
    SteadyTime give_up_at;
    SteadyTime ask_at;
    bool asking = false;
    bool list_arrived = false;
  };

  std::vector<WantedPtr> choose_adds(SteadyTime now) const;
  bool awaits_pause(const std::string& campaign) const;
  bool load_is_still_wanted() const;
  void step_load(SteadyTime now);
  void ask_for_marker(SteadyTime now);
  void send_add(SteadyTime now);
  void watch_add(SteadyTime now);
  void finish_add(const protocol::Response* answer);
  bool is_listing_due(std::size_t added);
  void send_removal(const std::string& campaign, SteadyTime now);
  void drop_load();

  Parts parts_;
  OnDone on_done_;
  std::optional<Load> load_;
  bool commanded_ = false;
  bool is_filling_ = false;  // The bidder was empty, and has had only lists since.
  std::size_t unchecked_adds_ = 0;
  Retries retries_;
  SteadyTime now_;  // Of the last step, for answers that arrive between steps.
};

}  // namespace crosstalk::fleet
