#include "server.hpp"

namespace crosstalk::store {
namespace {

constexpr Duration tick_period = 100ms;
// Per publisher. Beyond it messages wait at the sender, and none is lost here.
constexpr int incoming_queue_length_max = 1000;

// With links resolved, so that two names for one file share a lock.
std::filesystem::path real_path(const std::filesystem::path& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
}

}  // namespace

Server::Server(Host& host, const Settings& settings)
    : path_{real_path(settings.file)},
      journal_{host.loop, host.metrics, path_, keys_},
      lease_keeper_{host, settings.channels.lease_port, with_suffix(path_, ".lease"),
                    [this] { relay_.tick(read_clocks()); }},
      relay_{settings.relay, keys_, lease_keeper_.lease(), *this},
      tally_{host.metrics},
      key_count_{host.metrics.gauge("store_keys", "Keys held.")},
      data_bytes_{host.metrics.gauge("store_data_bytes", "The size of the keys and values held.")},
      writes_not_kept_{host.metrics.counter("store_writes_not_kept_total",
                                            "Writes only relayed, past store.data_max_mb.")},
      subscribers_{host.loop, zmq::socket_type::pub},
      publishers_{host.loop, zmq::socket_type::sub, std::bind_front(&Server::receive, this)},
      snapshots_{host.loop,
                 host.metrics,
                 {settings.listen, settings.channels.snapshot_port},
                 keys_,
                 [this](std::string_view key) { relay_.resend_soon(key, read_clocks().steady); }},
      ticker_{host.loop} {
  const Address publish_to{settings.listen, settings.channels.commands.address.port};
  const Address subscribe_to{settings.listen, settings.channels.responses.address.port};
  // To everything, always: what is stored must not depend on who else is listening.
  publishers_.raw().set(zmq::sockopt::subscribe, "");
  publishers_.raw().set(zmq::sockopt::rcvhwm, incoming_queue_length_max);
  subscribers_.bind(subscribe_to);
  publishers_.bind(publish_to);
  ticker_.every(tick_period, [this] { tick(); });
  tick();
  log::info("Clients publish to {}, subscribe to {} and read snapshots from port {}",
            publish_to.text(), subscribe_to.text(), settings.channels.snapshot_port);
}

void Server::publish(std::string_view topic, std::string_view body) {
  subscribers_.send({topic, body});
}

void Server::persist(std::string_view encoded_record) { journal_.append(encoded_record); }

void Server::receive(std::span<zmq::message_t> frames) {
  const Now now = read_clocks();
  const std::string_view topic = frames[0].to_string_view();
  // Bidders read frames in pairs, so any other number would put them out of step for good.
  const Verdict verdict = frames.size() == 2
                              ? relay_.receive(topic, frames[1].to_string_view(), now)
                              : Verdict::bad_frames;
  tally_.count(verdict, topic, now.steady);
}

void Server::tick() {
  const Now now = read_clocks();
  relay_.tick(now);
  lease_keeper_.tick(now.steady);
  keys_.sweep(now.wall);
  journal_.tick(now.steady);

  key_count_.Set(static_cast<double>(keys_.size()));
  data_bytes_.Set(static_cast<double>(keys_.encoded_bytes()));
  writes_not_kept_.Increment(static_cast<double>(relay_.writes_not_kept()) -
                             writes_not_kept_.Value());
}

}  // namespace crosstalk::store
