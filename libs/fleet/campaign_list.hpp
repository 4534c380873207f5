#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fleet/wanted.hpp"
#include "fleet/wire.hpp"

namespace crosstalk::fleet {

// The store's list, from which bidders load campaigns. It holds only what is being added, because
// a bidder parses all of it at each SetPrice.
//
// A command can overtake the list and load an older one. So the list is followed by a marker in
// the pool of bidders, which is the only key that a bidder will read back to us.
class CampaignList {
 public:
  using Revision = std::uint64_t;

  explicit CampaignList(Wire& wire);

  // Not while another bidder is loading a different version.
  bool accepts(const Wanted& version) const;
  // step() publishes it.
  Revision add(const std::vector<WantedPtr>& versions);
  void remove(const std::vector<WantedPtr>& versions);

  Revision published() const { return revision_; }
  // Whether a bidder with these names in its pool has that revision or a later one.
  bool has_arrived(Revision revision, const std::vector<std::string>& pool) const;

  void set_bidders(std::vector<std::string> names);
  // A bidder has rewritten the pool as `json`, perhaps from a copy without the marker.
  void on_pool(std::string_view json);
  // Publishes changes, and repeats itself, since bidders evict keys and rewrite the pool.
  void step(SteadyTime now);

 private:
  struct Entry {
    WantedPtr version;
    int loads = 0;
  };

  std::string marker() const { return marker_prefix_ + std::to_string(revision_); }
  void publish(SteadyTime now);
  void publish_pool();

  Wire& wire_;
  std::string marker_prefix_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> bidders_;
  Revision revision_ = 0;
  std::size_t unpublished_adds_ = 0;
  bool pool_changed_ = false;
  SteadyTime published_at_;
  SteadyTime publish_at_ = SteadyTime::min();
};

}  // namespace crosstalk::fleet
