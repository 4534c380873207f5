// Bid records, numbered from FIRST, as a bidder writes them.
//
//   store-load FIRST COUNT EXPIRE_MS PUBLISH_URL SUBSCRIBE_URL   sends them through a store, and
//                                                                fails unless each comes back
//   store-load FIRST COUNT EXPIRE_MS                             prints them as Redis commands

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>
#include <zmq.hpp>

namespace {

constexpr std::uint64_t batch = 4096;
constexpr std::uint64_t in_flight_max = 8 * batch;  // Within the store's queue to a subscriber.

struct Load {
  std::string key(std::uint64_t index) const {
    const std::uint64_t number = first + index;
    return fmt::format(FMT_COMPILE("{:08x}-5b5e-4fc1-96ea-{:012x}"),
                       static_cast<std::uint32_t>(number * 2654435761), number);
  }

  std::string body(std::uint64_t index) const {
    return fmt::format(FMT_COMPILE(R"({{"payload":{{"adtype":"banner","PRICE":"2.5"}},)"
                                   R"("origin":"03861546-f6b6-4a74-a47e-97dff9155175","expire":{},)"
                                   R"("command":"hmset","key":"{}",)"
                                   R"("serialClass":"java.util.HashMap"}})"),
                       expire_ms, key(index));
  }

  std::uint64_t first;
  std::uint64_t count;
  std::string expire_ms;
};

void print_for_redis(const Load& load) {
  for (std::uint64_t index = 0; index < load.count; ++index) {
    const std::string key = load.key(index);
    const std::string body = load.body(index);
    fmt::print("*5\r\n$3\r\nSET\r\n${}\r\n{}\r\n${}\r\n{}\r\n$2\r\nEX\r\n$4\r\n3600\r\n",
               key.size(), key, body.size(), body);
  }
}

class Client {
 public:
  Client(const std::string& publish_url, const std::string& subscribe_url) {
    for (zmq::socket_t* socket : {&publisher_, &subscriber_}) {
      socket->set(zmq::sockopt::sndhwm, 0);
      socket->set(zmq::sockopt::rcvhwm, 0);
      socket->set(zmq::sockopt::linger, 0);
    }
    subscriber_.set(zmq::sockopt::subscribe, "");
    subscriber_.set(zmq::sockopt::rcvtimeo, 20);
    publisher_.connect(publish_url);
    subscriber_.connect(subscribe_url);
    for (int attempt = 0; attempt < 1500 && !receive(); ++attempt) send("hello", "");
    subscriber_.set(zmq::sockopt::rcvtimeo, 30'000);
  }

  void send(std::string_view topic, std::string_view body) {
    publisher_.send(zmq::buffer(topic), zmq::send_flags::sndmore);
    publisher_.send(zmq::buffer(body), zmq::send_flags::none);
  }

  void expect(std::string_view body) {
    do {
      if (!receive()) throw std::runtime_error{"the store fell silent"};
    } while (!body_.to_string_view().starts_with(R"({"payload":{"adtype")"));  // Others' messages.
    if (body_.to_string_view() != body) throw std::runtime_error{"a message was lost or changed"};
  }

 private:
  bool receive() { return subscriber_.recv(topic_) && subscriber_.recv(body_); }

  zmq::context_t context_;
  zmq::socket_t publisher_{context_, zmq::socket_type::pub};
  zmq::socket_t subscriber_{context_, zmq::socket_type::sub};
  zmq::message_t topic_;
  zmq::message_t body_;
};

void send_through_store(const Load& load, Client& client) {
  std::uint64_t sent = 0;
  for (std::uint64_t received = 0; received < load.count; ++received) {
    if (received % batch == 0) {
      const std::uint64_t allowed = std::min(load.count, received + in_flight_max);
      while (sent < allowed) client.send("context", load.body(sent++));
    }
    client.expect(load.body(received));
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments{argv + 1, argv + argc};
    if (argc != 4 && argc != 6) throw std::runtime_error{"it takes three or five arguments"};
    const Load load{std::stoull(arguments[0]), std::stoull(arguments[1]), arguments[2]};
    if (argc == 4) {
      print_for_redis(load);
    } else {
      Client client{arguments[3], arguments[4]};
      send_through_store(load, client);
    }
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "store-load: {}\n", failure.what());
    return 1;
  }
}
