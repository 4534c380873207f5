#include "lease_holder.hpp"

#include <utility>

namespace crosstalk::manager {
namespace {

constexpr Duration first_answer_patience = 2s;

}  // namespace

LeaseHolder::LeaseHolder(Host& host, const Settings& settings, const std::string& holder,
                         OnNewTenure on_new_tenure)
    : request_{.holder = holder, .deadman_key = settings.deadman_key},
      on_new_tenure_{std::move(on_new_tenure)},
      link_{host.loop,
            Address{settings.store.commands.address.host, settings.store.lease_port}.tcp_url(),
            host.access, [this](std::string_view message) {
              if (const auto answer = protocol::decode_lease_answer(message)) on_answer(*answer);
            }} {}

void LeaseHolder::claim(SteadyTime now, bool steers) {
  const bool begins_to_steer = std::exchange(request_.preparing, !steers) && steers;
  is_steering_confirmed_ &= steers;
  if (now < claim_at_ && !begins_to_steer) return;
  if (!first_claim_) first_claim_ = now;
  if (link_.send(encode(request_))) claim_at_ = now + protocol::lease_renewal_period;
}

void LeaseHolder::release() {
  request_.release = true;
  link_.send(encode(request_));
}

bool LeaseHolder::leads(SteadyTime now) const {
  if (request_.release || link_.refused()) return false;
  if (answered_) return now < held_until_;
  return first_claim_ && now >= *first_claim_ + first_answer_patience;
}

void LeaseHolder::on_answer(const protocol::LeaseAnswer& answer) {
  if (request_.release) return;
  if (!answer.granted && !standby_) log::info("Another manager holds the lease; standing by");
  answered_ = true;
  standby_ = !answer.granted;
  is_steering_confirmed_ = answer.granted && !request_.preparing;
  held_until_ = answer.granted ? read_clocks().steady + protocol::lease_life : SteadyTime{};
  if (answer.granted && answer.fresh) on_new_tenure_(answer.handed_over);
}

}  // namespace crosstalk::manager
