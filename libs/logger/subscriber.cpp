#include "logger/subscriber.hpp"

#include <netdb.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <zmq_addon.hpp>

#include "log/log.hpp"
#include "logger/framing.hpp"
#include "zeromq/redialer.hpp"

namespace crosstalk::logger {
namespace {

constexpr Duration pause_at_stop = 100ms;
constexpr Duration stop_patience = 2s;
constexpr Duration lookup_retry = 1s;

// One for each address, however many names lead there, so that nothing is logged twice.
class Connection {
 public:
  using OnLine = std::function<void(std::string_view)>;

  Connection(Loop& loop, std::string url, OnLine on_line)
      : loop_{loop},
        url_{std::move(url)},
        on_line_{std::move(on_line)},
        socket_{loop, zmq::socket_type::sub,
                [this](std::span<zmq::message_t> frames) { pass_on(frames); }} {
    socket_.raw().set(zmq::sockopt::linger, 0);
  }

  // An empty topic is all of them.
  void subscribe(const std::string& topic) {
    if (topics_.insert(topic).second) socket_.raw().set(zmq::sockopt::subscribe, topic);
    if (!redialer_) redialer_.emplace(loop_, socket_, url_);
  }

  // Passes on what the socket holds, but not for ever.
  bool drain() {
    constexpr int held_max = 100'000;
    int count = 0;
    for (std::vector<zmq::message_t> frames; count < held_max; ++count, frames.clear()) {
      if (!zmq::recv_multipart(socket_.raw(), std::back_inserter(frames),
                               zmq::recv_flags::dontwait))
        break;
      pass_on(frames);
    }
    return count > 0;
  }

 private:
  void pass_on(std::span<zmq::message_t> frames) {
    views_.clear();
    for (const zmq::message_t& frame : frames) views_.push_back(frame.to_string_view());
    const bool named = !views_.front().empty() && topics_.contains(views_.front());
    if (!named && !topics_.contains("")) return;  // ZeroMQ matches by prefix.
    if (make_line(line_, views_, named ? Framing::rtb4free : Framing::rtbkit)) on_line_(line_);
  }

  Loop& loop_;
  std::string url_;
  OnLine on_line_;
  std::set<std::string, std::less<>> topics_;
  std::vector<std::string_view> views_;
  std::string line_;
  zeromq::Socket socket_;
  std::optional<zeromq::Redialer> redialer_;
};

}  // namespace

struct Subscriber::State {
  using Addresses = std::map<std::string, std::vector<std::string>>;  // By host.

  void look_up() {
    resolver.post([this] {
      Addresses found;
      for (const Publisher& publisher : publishers) {
        const std::string& host = publisher.address.host;
        if (!stopping && !found.contains(host)) found[host] = resolve(host);
      }
      loop.post([this, found] { on_found(found); });
    });
  }

  // A name that fails keeps its last addresses: its publishers may well be there still.
  void on_found(const Addresses& found) {
    Duration wait = lookup_interval;
    for (const auto& [host, numbers] : found) {
      log::Outage& outage = outages.try_emplace(host, "Looking up " + host).first->second;
      if (numbers.empty()) {
        outage.failed("it has no address");
        wait = std::min(wait, lookup_retry);
      } else {
        outage.recovered();
        const std::scoped_lock lock{mutex};
        addresses[host] = numbers;
      }
    }
    try {
      connect();
    } catch (const zmq::error_t& failure) {
      log::warn("Cannot subscribe to every publisher: {}", failure.what());
    }
    next_lookup.after(wait, [this] { look_up(); });
  }

  std::vector<std::string> urls_of(const Publisher& publisher) const {
    const std::scoped_lock lock{mutex};
    std::vector<std::string> urls;
    const auto known = addresses.find(publisher.address.host);
    if (known == addresses.end()) return urls;
    for (const std::string& number : known->second) {
      urls.push_back(Address{number, publisher.address.port}.tcp_url());
    }
    return urls;
  }

  void connect() {
    const Connection::OnLine on_line = [this](std::string_view line) {
      on_record(Record::of_line(line, read_clocks().wall));
    };
    std::map<std::string, std::set<std::string>> wanted;
    for (const Publisher& publisher : publishers) {
      for (const std::string& url : urls_of(publisher)) wanted[url].insert(publisher.topic);
    }
    for (auto& [url, connection] : connections) {
      if (!wanted.contains(url)) connection.drain();
    }
    std::erase_if(connections, [&](const auto& entry) { return !wanted.contains(entry.first); });
    for (const auto& [url, topics] : wanted) {
      Connection& connection = connections.try_emplace(url, loop, url, on_line).first->second;
      for (const std::string& topic : topics) connection.subscribe(topic);
    }
  }

  void drain() {
    const SteadyTime began = read_clocks().steady;
    SteadyTime heard = began;
    for (SteadyTime now = began; now < std::min(heard + pause_at_stop, began + stop_patience);) {
      std::this_thread::sleep_for(1ms);
      bool any = false;
      for (auto& [url, connection] : connections) any = connection.drain() || any;
      now = read_clocks().steady;
      if (any) heard = now;
    }
    connections.clear();
  }

  const std::vector<Publisher> publishers;
  const Duration lookup_interval;
  const std::function<void(const Record&)> on_record;
  const Resolve resolve;
  Loop loop;
  Timer next_lookup{loop};
  mutable std::mutex mutex;  // For `addresses`.
  Addresses addresses;
  std::map<std::string, log::Outage> outages;
  std::map<std::string, Connection> connections;
  std::atomic<bool> stopping = false;
  Worker resolver;
  std::thread thread;
};

Subscriber::Subscriber(const std::vector<Publisher>& publishers, Duration lookup_interval,
                       std::function<void(const Record&)> on_record, Resolve resolve)
    : state_{new State{publishers, lookup_interval, std::move(on_record), std::move(resolve)}} {
  state_->thread = std::thread{[&state = *state_] {
    state.look_up();
    state.loop.run();
    state.drain();
  }};
}

Subscriber::~Subscriber() { stop(); }

void Subscriber::stop() {
  if (state_->stopping.exchange(true)) return;
  state_->loop.post([this] { state_->loop.stop(); });
  state_->thread.join();
}

std::vector<PublisherState> Subscriber::publishers() const {
  std::vector<PublisherState> states;
  for (const Publisher& publisher : state_->publishers) {
    const std::string topic = publisher.topic.empty() ? "" : "&" + publisher.topic;
    states.push_back({publisher.address.tcp_url() + topic, state_->urls_of(publisher)});
  }
  return states;
}

std::vector<std::string> Subscriber::resolve_by_system(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return {};
  std::map<int, std::vector<std::string>> by_family;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> number{};
    if (getnameinfo(each->ai_addr, each->ai_addrlen, number.data(), number.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      by_family[each->ai_family].emplace_back(number.data());
    }
  }
  freeaddrinfo(found);
  // A publisher with an address in each family would be heard twice.
  return by_family[by_family.contains(AF_INET) ? AF_INET : AF_INET6];
}

}  // namespace crosstalk::logger
