#pragma once

#include <optional>
#include <string>

#include "core/time.hpp"
#include "fleet/memory.hpp"

namespace crosstalk::fleet {

// What operators have asked for beyond the campaigns' rows.
class Orders {
 public:
  explicit Orders(Memory& memory) : memory_{memory} {}

  // An empty name means all bidders, those yet to come included.
  void set_stopped(const std::string& bidder, bool stopped);
  bool is_stopped(const std::string& bidder) const;
  // Whether a stop or start is in force for this bidder alone.
  bool names(const std::string& bidder) const;

  void set_deleted(const std::string& campaign, bool deleted);
  bool is_deleted(const std::string& campaign) const;

  // As bidders read them: "12=70,13=30". Empty for none.
  void set_weights(const std::string& campaign, const std::string& weights);
  // Nothing if none were ever set.
  std::optional<std::string> weights(const std::string& campaign) const;

  // All deletions and weights.
  std::pair<Memory::Section, Memory::Section> about_campaigns() const;

  // Every bidder is to run `instruction` once, in place of any earlier one for that list. The
  // time tells a repeat, which loads the list's new contents, from the first.
  void load_list(const std::string& name, const std::string& instruction, WallTime now);
  // By name. Each value is unique to one order.
  const Memory::Section& lists() const;
  static std::string instruction_of(const std::string& list_value);

 private:
  Memory& memory_;
};

}  // namespace crosstalk::fleet
