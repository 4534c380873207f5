#include "store/relay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "protocol/command.hpp"

namespace crosstalk::store {
namespace {

using protocol::Action;
using protocol::store_origin;

constexpr Duration stop_period = 1s;
constexpr Duration pool_life = 300s;  // As bidders give it.
// These three bound the traffic that one refused write can cause.
constexpr std::size_t prompt_repair_bytes_max = 16 << 10;
constexpr Duration resend_delay = 250ms;
constexpr std::int64_t repaired_count_max = 100;

// Without parsing, so it can be wrong.
std::string_view guess_key(std::string_view body) {
  constexpr std::string_view mark = R"(key":")";
  const std::size_t found = body.find(mark);
  if (found == std::string_view::npos) return {};
  body.remove_prefix(found + mark.size());
  return body.substr(0, body.find('"'));
}

std::int64_t count_of(const Record& counter) { return parse_number(counter.body).value_or(0); }

}  // namespace

Relay::Relay(RelaySettings settings, Keyspace& keys, const Lease& lease, Outlet& outlet)
    : settings_{std::move(settings)},
      keys_{keys},
      lease_{lease},
      outlet_{outlet},
      shield_{lease, settings_.deadman_key} {}

void Relay::expect(std::span<const Message> messages) const {
  std::vector<std::string_view> keys;
  keys.reserve(messages.size());
  for (const Message& message : messages) {
    if (message.topic == protocol::context_topic) keys.push_back(guess_key(message.body));
  }
  keys_.prefetch(keys);
}

Verdict Relay::receive(const Message& message, const Now& now) {
  const auto& [topic, body, frame_count] = message;
  // Bidders read frames in pairs, so any other number would put them out of step for good.
  if (frame_count != 2) return Verdict::bad_frames;
  if (protocol::is_keep_alive(body)) return Verdict::keep_alive;
  if (topic == protocol::context_topic) return receive_operation(body, now);
  if (topic == settings_.commands_topic) return receive_command(body, now);
  // Subscriptions match by prefix, and the command listener does not look at the topic.
  if (topic.starts_with(settings_.commands_topic)) return Verdict::bad_topic;
  outlet_.publish(topic, body);
  if (topic == settings_.responses_topic) note_response(body, now.wall);
  return Verdict::relayed;
}

void Relay::tick(const Now& now) {
  if (lease_.state(now.steady) != Lease::State::lapsed) {
    last_stop_.reset();
  } else if (!last_stop_ || now.steady - *last_stop_ >= stop_period) {
    last_stop_ = now.steady;
    const protocol::Command stop{
        .verb = protocol::Verb::stop_bidder,
        .id = fmt::format("{}:{}:{}", store_origin, epoch_ms(now.wall), ++stops_sent_)};
    outlet_.publish(settings_.commands_topic, protocol::encode(stop, "crosstalk-store"));
  }
  if (now.steady >= resend_due_) {
    for (const std::string& key : std::exchange(to_resend_, {})) resend(key, now.wall);
  }
}

void Relay::resend_soon(std::string_view key, SteadyTime now) {
  if (to_resend_.empty()) resend_due_ = now + resend_delay;
  to_resend_.emplace(key);
}

Verdict Relay::receive_operation(std::string_view body, const Now& now) {
  const auto operation = reader_.read(body);
  if (!operation) return Verdict::bad_operation;
  const Write write{
      .operation = *operation,
      .is_status_map = operation->command == Action::hmset && reader_.payload_is_status_map(),
      .is_list_of_names =
          operation->key == protocol::pool_key && reader_.payload_is_list_of_names(),
      .stored = keys_.find(operation->key, now.wall)};
  if (const Verdict verdict = shield_.judge(write, now); verdict != Verdict::relayed) {
    repair(write, now);
    return verdict;
  }

  if (body.find("Ping") == std::string_view::npos) {
    publish_operation(body);
  } else {
    publish_operation(protocol::escape_for_bidders(body));
  }
  if (write.is_status_map) shield_.note_bidder(operation->origin, now.steady);
  keep(write, body);
  return Verdict::relayed;
}

Verdict Relay::receive_command(std::string_view body, const Now& now) {
  const auto command = check_command(body);
  if (!command) return Verdict::bad_command;
  const Verdict verdict = shield_.judge(*command, now.steady);
  if (verdict != Verdict::relayed) return verdict;
  outlet_.publish(settings_.commands_topic, body);
  // Bidders are about to delete the key, and must not be given it back.
  if (command->is_manager_shutdown) remove(settings_.deadman_key);
  return verdict;
}

// A bidder's own `del` of its name looks just like one that a win URL caused. Its notice does not.
void Relay::note_response(std::string_view body, WallTime now) {
  if (!body.ends_with(R"(.ShutdownNotice"})")) return;
  const auto notice = protocol::decode_response(body);
  if (!notice) return;
  const auto stored = keys_.find(notice->bidder, now);
  if (!stored || stored->kind != Kind::presence) return;
  remove(notice->bidder);
  resend(notice->bidder, now);
}

void Relay::keep(const Write& write, std::string_view body) {
  const auto& [origin, action, key, expire] = write.operation;
  if (action == Action::del) return remove(key);
  if (action == Action::incr) return count(write);
  Kind kind = Kind::value;
  if (key == protocol::pool_key || shield_.is_managers_key(key)) {
    kind = Kind::control;
  } else if (write.is_status_map || (write.stored && write.stored->kind == Kind::presence)) {
    kind = Kind::presence;
  }
  put({kind, key, body, *expire});
}

// Every incr is one win, whatever count its sender had reached, and even if its sender did not
// know of the counter and started it again.
void Relay::count(const Write& write) {
  const auto& [origin, action, key, expire] = write.operation;
  if (write.stored && write.stored->kind == Kind::counter) {
    put({Kind::counter, key, std::to_string(count_of(*write.stored) + 1), write.stored->expires});
  } else if (expire) {
    put({Kind::counter, key, "1", *expire});
  }
}

void Relay::put(const Record& record) {
  const bool dispensable =
      record.kind == Kind::value || (record.kind == Kind::counter && record.body == "1");
  // Any client can make up bidders, so statuses have an end too.
  const std::size_t room = dispensable ? settings_.data_bytes_max : 2 * settings_.data_bytes_max;
  if ((dispensable || record.kind == Kind::presence) &&
      keys_.encoded_bytes() + encoded_size(record) > room) {
    ++writes_not_kept_;
    return remove(record.key);  // An older value would now be a wrong one.
  }
  outlet_.persist(keys_.put(record));
}

void Relay::remove(std::string_view key) {
  if (keys_.erase(key)) outlet_.persist(encode(Record{.kind = Kind::removal, .key = key}));
}

// The sender has already changed its own copy.
void Relay::repair(const Write& refused, const Now& now) {
  const auto& [origin, action, key, expire] = refused.operation;
  if (refused.stored && refused.stored->body.size() > prompt_repair_bytes_max) {
    resend_soon(key, now.steady);
  } else if (refused.stored || action != Action::del || key == protocol::pool_key) {
    resend(key, now.wall);
  }
}

// Under the store's own origin, since a client ignores what bears its own.
void Relay::resend(std::string_view key, WallTime now) {
  const auto stored = keys_.find(key, now);
  if (!stored) {
    return publish_operation(key == protocol::pool_key
                                 ? protocol::write_set(store_origin, key, "[]", now + pool_life)
                                 : protocol::write_del(store_origin, key));
  }
  if (stored->kind == Kind::counter) return resend_counter(*stored);
  protocol::OperationReader reader;
  if (auto operation = reader.read(stored->body)) {
    operation->origin = store_origin;
    publish_operation(protocol::write_operation(*operation, reader.payload()));
  }
}

// No operation sets a client's counter to more than 1, so it has to be counted up again.
void Relay::resend_counter(const Record& counter) {
  protocol::Operation step{store_origin, Action::incr, counter.key, counter.expires};
  for (std::int64_t n = 1; n <= std::min(count_of(counter), repaired_count_max); ++n) {
    publish_operation(protocol::write_operation(step, std::to_string(n)));
    step.expire.reset();
  }
}

void Relay::publish_operation(std::string_view body) {
  outlet_.publish(protocol::context_topic, body);
}

}  // namespace crosstalk::store
