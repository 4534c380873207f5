#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "protocol/command.hpp"

namespace crosstalk::bench {

struct Campaign {
  std::string name;
  std::vector<std::string> creatives;
  absl::InlinedVector<double, 2> prices;
};

// What all bidders share: a connection, their copy of the store's keys, and the counts.
struct Common {
  std::function<void(std::string_view topic, std::string_view body)> publish;
  absl::flat_hash_map<std::string, std::shared_ptr<const Campaign>> list;
  std::vector<std::string> pool;
  std::map<protocol::Verb, std::int64_t> obeyed;
};

struct Command {
  protocol::Verb verb;
  std::string_view id;
  std::string_view name;
  std::string_view target;
  double price;
};

// Says what a stock bidder says, and as often. It obeys at once, and makes no bids.
class Bidder {
 public:
  struct Holding {
    std::shared_ptr<const Campaign> campaign;
    absl::InlinedVector<double, 2> prices;

    std::int64_t priced_count() const;
  };

  Bidder(std::string name, Common& common);

  void obey(const Command& command);
  void each_second();
  void shut_down();

  const Holding* find(const std::string& campaign) const;
  // The creatives that would bid.
  std::int64_t priced_count() const { return stopped_ ? 0 : priced_count_; }

 private:
  bool add(std::string_view ids);
  bool remove(const std::string& id);
  bool set_price(const Command& command);
  std::string ids(std::string_view quote, char separator) const;
  void respond(std::string_view members, std::string_view java_class = "BasicCommand");
  void write(std::string_view action, std::string_view key, std::string_view json, Duration life);
  void write_pool();

  std::string name_;
  Common& common_;
  std::string origin_;
  absl::flat_hash_map<std::string, Holding> held_;
  std::int64_t priced_count_ = 0;
  std::int64_t age_s_ = 0;
  bool stopped_ = false;
};

}  // namespace crosstalk::bench
