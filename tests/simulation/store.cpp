// The store's rules, between simulated sockets and files. Its server has ZeroMQ's wire format and
// the journal, which only real sockets and disks can test.
#include "simulation/platform/platform.hpp"
#include "simulation/services.hpp"
#include "store/relay.hpp"
#include "zeromq/link.hpp"
#include "zeromq/socket.hpp"

namespace crosstalk::sim {
namespace {

struct Files {
  store::Keyspace keys;
  std::string lease;
};

class Store : public Service, private store::Outlet {
 public:
  Store(Host& host, Files& files)
      : files_{files},
        lease_{files.lease.empty()
                   ? store::Lease{}
                   : store::Lease::load("lease", files.lease, read_clocks().steady)},
        subscribers_{host.loop, zmq::socket_type::pub},
        publishers_{host.loop, zmq::socket_type::sub,
                    [this](std::span<zmq::message_t> frames) {
                      relay_.receive({frames[0].to_string_view(), frames[1].to_string_view()},
                                     read_clocks());
                    }},
        managers_{host.loop,
                  {store_address, store_channels().lease_port},
                  host.access,
                  std::bind_front(&Store::answer, this)},
        ticker_{host.loop} {
    publishers_.bind(store_channels().commands.address);
    subscribers_.bind(store_channels().responses.address);
    ticker_.every(100ms, [this] { tick(); });
  }

  std::vector<std::string> problems() const override { return {}; }

 private:
  void publish(std::string_view topic, std::string_view body) override {
    subscribers_.send({topic, body});
  }
  void persist(std::string_view /*encoded_record*/) override {}

  void answer(const std::string& peer, std::string_view message) {
    const bool was_held = !lease_.holder().empty();
    const protocol::LeaseAnswer answer =
        lease_.answer(protocol::decode_lease_request(message).value(), read_clocks().steady);
    if (answer.fresh) trace("gives the lease to {}", lease_.holder());
    if (answer.handed_over && was_held) reached("leases handed over");
    managers_.send(peer, protocol::encode(answer));
    tick();
  }

  void tick() {
    const Now time = read_clocks();
    relay_.tick(time);
    const store::Lease::State state = lease_.state(time.steady);
    if (state == store::Lease::State::never_held) return;
    if (std::exchange(state_, state) != state && state == store::Lease::State::lapsed) {
      trace("stops the bidders, as the lease has lapsed");
      reached("leases lapsed");
    }
    files_.lease = lease_.save(time.steady);
  }

  Files& files_;
  store::Lease lease_;
  store::Lease::State state_ = store::Lease::State::never_held;
  store::Relay relay_{{}, files_.keys, lease_, *this};
  zeromq::Socket subscribers_;
  zeromq::Socket publishers_;
  zeromq::LinkServer managers_;
  Timer ticker_;
};

}  // namespace

StartService start_store() {
  return [files = std::make_shared<Files>()](Host& host) {
    return std::make_unique<Store>(host, *files);
  };
}

}  // namespace crosstalk::sim
