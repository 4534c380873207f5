#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "fleet/bidder.hpp"

namespace crosstalk::fleet {

// One process that obeys commands as a stock bidder does.
class FakeBidder {
 public:
  struct Creative {
    std::string id;
    Money price;
    bool has_deals = false;

    bool bids() const { return has_deals || price > Money{}; }
  };
  struct Campaign {
    std::string name;
    std::vector<Creative> creatives;
    std::string weights;
  };

  void obey(const protocol::Command& command);
  // As when the deadman key goes or returns.
  void announce(bool is_stopped);

  Status status() const;
  // Without a creative, on any.
  bool bids_on(const std::string& campaign, const std::string& creative_id = {}) const;
  std::vector<Money> prices(const std::string& campaign) const;
  std::ptrdiff_t count(protocol::Verb verb) const;

  std::string name;
  std::string origin;
  // Its clock and its way to the manager.
  std::function<void(Duration, std::function<void()>)> later;
  std::function<void(const protocol::Response&)> respond;

  bool refuses_adds = false;
  bool has_deadman_key = true;
  bool stopped = false;
  int reloads_under_way = 0;
  std::string lists;  // The names of those that it has, with spaces.
  std::map<std::string, std::string> keys;
  std::map<std::string, Campaign> campaigns;
  std::vector<protocol::Command> received;

 private:
  void add(const protocol::Command& command);
  void reload(protocol::Response response, std::function<void()> change);
  void reply(protocol::Response response) const;
};

}  // namespace crosstalk::fleet
