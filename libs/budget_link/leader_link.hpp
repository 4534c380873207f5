#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "core/address.hpp"

namespace crosstalk {
struct Host;
}

namespace crosstalk::budget_link {

// A zeromq::LinkClient to whichever budget-controller leads. A name stands for all of its
// addresses, and is looked up again and again. To its user, a take-over looks like a restart of the
// controller. Use it on the host's loop, which also runs the callback.
class LeaderLink {
 public:
  using OnMessage = std::function<void(std::string_view message)>;

  LeaderLink(Host& host, std::vector<Address> controllers, OnMessage on_message);
  ~LeaderLink();

  // False if it was dropped at once: no leader, no connection, or a full queue.
  bool send(std::string_view message);
  // To standbys too.
  void send_to_all(std::string_view message);
  // Whether a controller's last answer was that our password is wrong.
  bool refused() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace crosstalk::budget_link
