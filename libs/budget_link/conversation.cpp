#include "budget_link/conversation.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::budget_link {

Header Conversation::next_header(SteadyTime now) {
  Header header{++sent_, std::exchange(whole_is_due_, false), now, heard_, in_step_};
  if (header.whole) last_whole_ = sent_;
  if (their_clock_lead_) header.sent_by_your_clock = now + *their_clock_lead_;
  return header;
}

bool Conversation::accept(const Header& header, SteadyTime now) {
  // It may be answering an earlier process at our address, whose clock is not ours.
  const bool answers_us = header.heard > first_ && header.heard <= sent_;
  dated_.reset();
  // An overtaken whole message would bring back the state of its day.
  if (answers_us && std::pair{header.heard, header.number} < std::pair{answered_, heard_})
    return false;

  in_step_ = header.whole || (in_step_ && header.number == heard_ + 1);
  heard_ = header.number;
  their_clock_lead_ = header.sent_at - now;
  answered_ = answers_us ? header.heard : 0;
  if (answers_us && header.sent_by_your_clock) dated_ = std::min(now, *header.sent_by_your_clock);
  // A complaint from before our last whole message is already being met.
  if (!header.in_step && answered_ >= last_whole_) whole_is_due_ = true;
  return in_step_;
}

}  // namespace crosstalk::budget_link
