#pragma once

#include <cstdint>
#include <optional>

#include "core/time.hpp"

namespace crosstalk::budget_link {

struct Header {
  std::int64_t number = 0;
  bool whole = false;  // The body is the sender's whole state, and not a difference.
  SteadyTime sent_at;
  // About the other direction.
  std::int64_t heard = 0;  // The number of the last message received.
  bool in_step = false;    // No message has been missed since a whole one.
  // When this was sent, by the receiver's own clock, erring early. A message that waited in a queue
  // so shows its age, though the two machines' clocks have nothing in common.
  std::optional<SteadyTime> sent_by_your_clock;
};

// One end of a link that carries differences and can lose messages. Heartbeats are numbered too,
// so a loss shows at the next one, and the other end then sends its whole state.
class Conversation {
 public:
  // Starting from the time keeps the numbers of an earlier process from fitting by chance.
  explicit Conversation(const Now& now) : first_{epoch_ms(now.wall) * 1000}, sent_{first_} {}

  bool whole_is_due() const { return whole_is_due_; }
  // For the next message, whose body must be whole if whole_is_due().
  Header next_header(SteadyTime now);
  std::int64_t last_sent() const { return sent_; }

  // Whether the body of this message may be applied.
  bool accept(const Header& header, SteadyTime now);
  // The latest message of ours that the other end has heard, or 0.
  std::int64_t answered() const { return answered_; }
  // When the last message was sent, by our clock, or nothing if that cannot be told yet.
  std::optional<SteadyTime> dated() const { return dated_; }

 private:
  std::int64_t first_;
  std::int64_t sent_;
  std::int64_t last_whole_ = 0;
  bool whole_is_due_ = true;

  std::int64_t heard_ = 0;
  std::int64_t answered_ = 0;
  bool in_step_ = false;
  std::optional<Duration> their_clock_lead_;
  std::optional<SteadyTime> dated_;
};

}  // namespace crosstalk::budget_link
