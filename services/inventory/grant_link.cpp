#include "grant_link.hpp"

#include "budget_link/messages.hpp"
#include "core/random_id.hpp"

namespace crosstalk::inventory {
namespace {

constexpr Duration heartbeat_period = 1s;
constexpr Duration retry_period = 100ms;  // While there is no connection.
constexpr Duration leaving_patience = 1s;

// Reports of many groups are spaced out, so that they take a small part of either daemon's time.
Duration rest_after(const ad_groups::Report& report) {
  return std::min<Duration>(5ms + std::ssize(report.usage) * 1ms, 250ms);
}

}  // namespace

GrantLink::GrantLink(Host& host, const std::vector<Address>& controllers, Task on_groups)
    : on_groups_{std::move(on_groups)},
      purse_{random_id()},
      next_report_{host.loop},
      leaving_deadline_{host.loop},
      link_{host, controllers, std::bind_front(&GrantLink::receive, this)} {
  report();
}

void GrantLink::report_soon(SteadyTime now) {
  if (purse_.has_news() && !purse_.awaits_reply() && rested_at_ < due_at_) {
    report_at(rested_at_, now);
  }
}

void GrantLink::leave(Task done) {
  if (purse_.pockets().empty()) return done();
  on_left_ = std::move(done);
  leaving_deadline_.after(leaving_patience, [this] { std::exchange(on_left_, [] {})(); });
  purse_.leave();
  report();
}

void GrantLink::report() {
  const SteadyTime now = read_clocks().steady;
  if (purse_.is_worn()) purse_.leave();
  const ad_groups::Report report = purse_.report(now);
  rested_at_ = now + rest_after(report);
  const bool is_sent = link_.send(encode(report));
  report_at(is_sent ? now + heartbeat_period : std::max(rested_at_, now + retry_period), now);
}

void GrantLink::report_at(SteadyTime time, SteadyTime now) {
  due_at_ = time;
  next_report_.after(std::max(time - now, 0ms), [this] { report(); });
}

void GrantLink::receive(std::string_view bytes) {
  const std::optional<ad_groups::Reply> reply = ad_groups::decode_reply(bytes);
  if (!reply) return fault_.failed(budget_link::unreadable_message);
  fault_.recovered();
  purse_.receive(*reply);
  if (purse_.has_left()) {
    if (on_left_) {
      next_report_.cancel();
      return std::exchange(on_left_, [] {})();
    }
    purse_ = ad_groups::Purse{random_id()};
    return report();
  }
  if (!purse_.pockets().empty()) on_groups_();
  report_soon(read_clocks().steady);
}

}  // namespace crosstalk::inventory
