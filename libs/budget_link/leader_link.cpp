#include "budget_link/leader_link.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "budget_link/beacon.hpp"
#include "daemon/daemon.hpp"
#include "loop/resolve.hpp"
#include "zeromq/link.hpp"

namespace crosstalk::budget_link {
namespace {

constexpr Duration beacon_period = 250ms;
constexpr Duration lookup_period = 5s;
// While no leader is heard, it may be at an address that is new.
constexpr Duration search_period = 500ms;
constexpr Duration silence_max = 1500ms;
constexpr std::size_t addresses_per_name_max = 16;

bool is_name(const Address& address) { return !is_ip_address(address.host); }

}  // namespace

class LeaderLink::Impl {
 public:
  Impl(Host& host, std::vector<Address> controllers, OnMessage on_message)
      : host_{host}, controllers_{std::move(controllers)}, on_message_{std::move(on_message)} {
    for (const Address& each : controllers_) {
      if (!is_name(each)) found_[each.host] = {each.host};
    }
    if (std::ranges::any_of(controllers_, is_name)) resolver_.emplace();
    connect();
    if (resolver_ || lines_.size() > 1) ticker_.every(beacon_period, [this] { tick(); });
    tick();
  }

  void send_to_all(std::string_view message) {
    for (auto& [url, line] : lines_) line.send(message);
  }

  bool send(std::string_view message) {
    const auto line = lines_.find(allegiance_.leader());
    return line != lines_.end() && line->second.send(message);
  }

  bool refused() const {
    return std::ranges::any_of(lines_, [](const auto& line) { return line.second.refused(); });
  }

 private:
  void tick() {
    const SteadyTime now = read_clocks().steady;
    const Duration period = now < heard_at_ + silence_max ? lookup_period : search_period;
    if (resolver_ && !is_looking_up_ && now >= looked_up_at_ + period) look_up(now);
    if (is_on_trust_) return;
    for (auto& [url, line] : lines_) line.send(allegiance_.question().encode());
  }

  void look_up(SteadyTime now) {
    is_looking_up_ = true;
    looked_up_at_ = now;
    resolver_->post([this] {
      std::map<std::string, std::set<std::string>> found;
      for (const Address& each : controllers_) found[each.host] = resolve(each.host);
      host_.loop.post([this, found] {
        is_looking_up_ = false;
        // A name server's outage says nothing about where the controllers are.
        for (const auto& [name, addresses] : found) {
          if (!addresses.empty()) found_[name] = addresses;
        }
        connect();
      });
    });
  }

  void connect() {
    std::set<std::string> urls;
    for (const auto& [name, port] : controllers_) {
      std::size_t count = 0;
      for (const std::string& address : found_[name]) {
        if (++count <= addresses_per_name_max) urls.insert(Address{address, port}.tcp_url());
      }
    }
    // A name may drop a leader that is not ready, as while MySQL is away. It must still stop spend.
    if (read_clocks().steady < heard_at_ + silence_max) urls.insert(allegiance_.leader());

    std::erase_if(lines_, [&](const auto& line) { return !urls.contains(line.first); });
    for (const std::string& url : urls) {
      lines_.try_emplace(url, host_.loop, url, host_.access,
                         [this, url](std::string_view bytes) { receive(url, bytes); });
    }
    is_on_trust_ = urls.size() == 1 && allegiance_.trust_if_unrivalled(*urls.begin());
  }

  void receive(const std::string& url, std::string_view bytes) {
    const SteadyTime now = read_clocks().steady;
    const std::optional<Beacon> beacon = Beacon::decode(bytes);
    if (beacon) {
      const bool was_leader = url == allegiance_.leader();
      allegiance_.hear(url, *beacon, now);
      if (!was_leader && url == allegiance_.leader()) {
        log::info("Following the budget-controller at {}, in epoch {}", url, beacon->epoch);
      }
    }
    if (url != allegiance_.leader() || (beacon && beacon->epoch == Beacon::of_standby)) return;
    heard_at_ = now;
    if (!beacon) on_message_(bytes);
  }

  Host& host_;
  const std::vector<Address> controllers_;
  OnMessage on_message_;
  std::map<std::string, std::set<std::string>> found_;  // IP addresses, by host.
  std::map<std::string, zeromq::LinkClient> lines_;     // By URL.
  Allegiance allegiance_;
  bool is_on_trust_ = false;
  SteadyTime heard_at_ = SteadyTime::min();
  bool is_looking_up_ = false;
  SteadyTime looked_up_at_ = SteadyTime::min();
  Timer ticker_{host_.loop};
  std::optional<Worker> resolver_;
};

LeaderLink::LeaderLink(Host& host, std::vector<Address> controllers, OnMessage on_message)
    : impl_{std::make_unique<Impl>(host, std::move(controllers), std::move(on_message))} {}

LeaderLink::~LeaderLink() = default;

bool LeaderLink::send(std::string_view message) { return impl_->send(message); }

void LeaderLink::send_to_all(std::string_view message) { impl_->send_to_all(message); }

bool LeaderLink::refused() const { return impl_->refused(); }

}  // namespace crosstalk::budget_link
