#include <fmt/core.h>

#include <deque>

#include "access/network.hpp"
#include "daemon/common_settings.hpp"
#include "logger/section.hpp"
#include "zeromq/socket.hpp"

namespace crosstalk::logger {
namespace {

// RTBkit's form between loggers: the channel, and the fields joined by tabs.
class Publish : public Output {
 public:
  Publish(Loop& loop, const Address& address, const std::vector<std::string>& networks)
      : socket_{loop, zmq::socket_type::pub} {
    zmq::socket_t& raw = socket_.raw();
    // A slow subscriber then holds this output up, where otherwise it would lose records unseen.
    raw.set(zmq::sockopt::xpub_nodrop, true);
    // The rest waits in Kafka or in the output's queue, whose bound is in bytes.
    raw.set(zmq::sockopt::sndhwm, 1000);
    raw.set(zmq::sockopt::sndtimeo, 1000);
    raw.set(zmq::sockopt::linger, 2000);
    raw.set(zmq::sockopt::ipv6, address.text().starts_with('['));
    for (const std::string& network : networks) {
      // Only those of the address's family are taken. Loopback is in the list in both.
      zmq_setsockopt(raw.handle(), ZMQ_TCP_ACCEPT_FILTER, network.data(), network.size());
    }
    socket_.bind(address);
  }

  void write(const Record& record) override {
    waiting_.emplace_back(record.channel, record.fields);
    size_ += record.channel.size() + record.fields.size() + 1;
  }
  bool full() const override { return size_ >= 64 << 10; }

  void flush() override {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const auto& [channel, fields] = waiting_.front();
      if (!socket_.raw().send(zmq::buffer(channel), zmq::send_flags::sndmore)) {
        throw std::runtime_error{"A subscriber does not keep up"};
      }
      socket_.raw().send(zmq::buffer(fields));
    }
    size_ = 0;
  }

 private:
  zeromq::Socket socket_;
  std::deque<std::pair<std::string, std::string>> waiting_;
  std::size_t size_ = 0;
};

}  // namespace

MakeOutput read_publish_output(Section& section) {
  Config& config = section.config();
  const Address address{read_listen_address(config, section.key("listen"), "127.0.0.1"),
                        config.port(section.key("port"), "")};
  // Subscribers send no password, so all that can be asked is where they are.
  std::vector<std::string> networks = config.list("trusted_networks", "$TRUSTED_NETWORKS");
  if (networks.empty() && !is_loopback(address.host)) {
    section.reject("listen", fmt::format("is {}, which other machines can reach, and subscribers "
                                         "have no password. List theirs in trusted_networks.",
                                         address.host));
  }
  networks.insert(networks.end(), {"127.0.0.0/8", "::1"});
  return [=](Loop& loop, Tally&) { return std::make_unique<Publish>(loop, address, networks); };
}

}  // namespace crosstalk::logger
