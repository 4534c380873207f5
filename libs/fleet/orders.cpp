#include "fleet/orders.hpp"

namespace crosstalk::fleet {

void Orders::set_stopped(const std::string& bidder, bool stopped) {
  if (bidder.empty()) memory_.clear("stops");
  // An entry is needed only where it differs from what holds for all.
  const bool as_all = !bidder.empty() && stopped == is_stopped("");
  memory_.set("stops", bidder, as_all ? "" : stopped ? "stopped" : "running");
}

bool Orders::is_stopped(const std::string& bidder) const {
  const std::string& own = memory_.get("stops", bidder);
  return (own.empty() ? memory_.get("stops", "") : own) == "stopped";
}

bool Orders::names(const std::string& bidder) const {
  return !memory_.get("stops", bidder).empty();
}

void Orders::set_deleted(const std::string& campaign, bool deleted) {
  memory_.set("deleted", campaign, deleted ? "yes" : "");
}

bool Orders::is_deleted(const std::string& campaign) const {
  return !memory_.get("deleted", campaign).empty();
}

void Orders::set_weights(const std::string& campaign, const std::string& weights) {
  memory_.set("weights", campaign, weights.empty() ? "none" : weights);
}

std::optional<std::string> Orders::weights(const std::string& campaign) const {
  const std::string& stored = memory_.get("weights", campaign);
  if (stored.empty()) return std::nullopt;
  return stored == "none" ? "" : stored;
}

std::pair<Memory::Section, Memory::Section> Orders::about_campaigns() const {
  return {memory_.section("deleted"), memory_.section("weights")};
}

void Orders::load_list(const std::string& name, const std::string& instruction, WallTime now) {
  memory_.set("lists", name, std::to_string(epoch_ms(now)) + ' ' + instruction);
}

const Memory::Section& Orders::lists() const { return memory_.section("lists"); }

std::string Orders::instruction_of(const std::string& list_value) {
  return list_value.substr(list_value.find(' ') + 1);
}

}  // namespace crosstalk::fleet
