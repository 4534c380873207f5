#include "budget_link/beacon.hpp"

#include "core/text.hpp"

namespace crosstalk::budget_link {
namespace {

constexpr std::string_view mark = "epoch ";
constexpr std::int64_t epoch_max = std::int64_t{1} << 52;  // It can still be raised.
constexpr Duration leader_silence_max = 1s;

}  // namespace

std::string Beacon::encode() const { return std::string{mark} + std::to_string(epoch); }

std::optional<Beacon> Beacon::decode(std::string_view bytes) {
  if (!bytes.starts_with(mark)) return std::nullopt;
  const std::optional<std::int64_t> epoch = parse_number(bytes.substr(mark.size()));
  if (!epoch || *epoch < of_standby || *epoch > epoch_max) return std::nullopt;
  return Beacon{*epoch};
}

void Allegiance::hear(const std::string& controller, Beacon answer, SteadyTime now) {
  if (answer.epoch < epoch_) return;
  // One process can have two addresses, and controllers without a ledger all have epoch 0.
  if (answer.epoch == epoch_ && controller != leader_ && leader_is_heard(now)) return;
  leader_ = controller;
  epoch_ = answer.epoch;
  heard_at_ = now;
}

bool Allegiance::trust_if_unrivalled(const std::string& only_controller) {
  if (epoch_ == 0) leader_ = only_controller;
  return epoch_ == 0;
}

bool Allegiance::leader_is_heard(SteadyTime now) const {
  return heard_at_ && now < *heard_at_ + leader_silence_max;
}

}  // namespace crosstalk::budget_link
