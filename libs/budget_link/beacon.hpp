#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// How a client tells the leader among several controllers. It sends each a beacon with the highest
// epoch that it has heard of, and each answers with its own.
namespace crosstalk::budget_link {

struct Beacon {
  static constexpr std::int64_t of_standby = -1;

  std::int64_t epoch = 0;

  std::string encode() const;
  // Nothing for any other message of the link.
  static std::optional<Beacon> decode(std::string_view bytes);
};

// Which controller a client follows. It never goes back to an earlier epoch, however long the
// later one is silent.
class Allegiance {
 public:
  void hear(const std::string& controller, Beacon answer, SteadyTime now);
  // A controller without rivals need not be asked. Says whether this one is taken on trust.
  bool trust_if_unrivalled(const std::string& only_controller);

  // Empty until there is one.
  const std::string& leader() const { return leader_; }
  bool leader_is_heard(SteadyTime now) const;
  Beacon question() const { return {epoch_}; }

 private:
  std::string leader_;
  std::int64_t epoch_ = 0;
  std::optional<SteadyTime> heard_at_;
};

}  // namespace crosstalk::budget_link
