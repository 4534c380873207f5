#include "server.hpp"

#include <algorithm>

namespace crosstalk::store {
namespace {

constexpr Duration tick_period = 100ms;
constexpr std::size_t look_ahead =
    16;  // Messages. The processor drops prefetches past about so many.

// With links resolved, so that two names for one file share a lock.
std::filesystem::path real_path(const std::filesystem::path& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
}

}  // namespace

Server::Server(Host& host, const Settings& settings)
    : path_{real_path(settings.file)},
      journal_{host.loop, host.metrics, path_, keys_},
      lease_keeper_{host, settings.lease_port, with_suffix(path_, ".lease"),
                    [this] { relay_.tick(read_clocks()); }},
      relay_{settings.relay, keys_, lease_keeper_.lease(), *this},
      tally_{host.metrics},
      key_count_{host.metrics.gauge("store_keys", "Keys held.")},
      data_bytes_{host.metrics.gauge("store_data_bytes", "The size of the keys and values held.")},
      writes_not_kept_{host.metrics.counter("store_writes_not_kept_total",
                                            "Writes only relayed, past store.data_max_mb.")},
      subscribers_{host.loop, host.metrics, settings.subscribe_address, zmtp::Peer::subscriber,
                   settings.buffer_bytes_max},
      publishers_{host.loop,
                  host.metrics,
                  settings.publish_address,
                  zmtp::Peer::publisher,
                  settings.buffer_bytes_max,
                  std::bind_front(&Server::receive, this)},
      snapshots_{host.loop, host.metrics, settings.snapshot_address, keys_,
                 [this](std::string_view key) { relay_.resend_soon(key, read_clocks().steady); }},
      ticker_{host.loop} {
  ticker_.every(tick_period, [this] { tick(); });
  tick();
  log::info("Clients publish to {}, subscribe to {} and read snapshots from {}",
            settings.publish_address.text(), settings.subscribe_address.text(),
            settings.snapshot_address.text());
}

void Server::publish(std::string_view topic, std::string_view body) {
  subscribers_.publish(topic, body);
}

void Server::persist(std::string_view encoded_record) { journal_.append(encoded_record); }

void Server::receive(std::span<const Message> messages) {
  const Now now = read_clocks();
  while (!messages.empty()) {
    const auto group = messages.first(std::min(messages.size(), look_ahead));
    relay_.expect(group);
    for (const Message& message : group) {
      tally_.count(relay_.receive(message, now), message.topic, now.steady);
    }
    messages = messages.subspan(group.size());
  }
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
