#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "budget/verdict.hpp"
#include "core/address.hpp"
#include "core/terms.hpp"

namespace crosstalk {
class Config;
struct Host;
}  // namespace crosstalk

namespace crosstalk::budget_link {

// Where budget-controller and its standbys listen, from the settings under `controller`.
std::uint16_t read_port(Config& config);
std::vector<Address> read_addresses(Config& config);
// For a client that `finds_leader`. Mistakes in controller.host are left to read_addresses().
std::string read_http_address(Config& config);

using SpendQuery = budget::SpendQuery;

// The manager's end of the link to budget-controller: terms go out, permissions come back. Use it
// on the host's loop, which also runs every callback.
class Client {
 public:
  // Told which campaigns' standing has changed, also when a permission has just run out. It is
  // called too, perhaps with none, when current() changes by itself.
  using OnChange = std::function<void(const std::vector<std::string>& campaigns)>;
  // One outlay for each query.
  using OnAnswer = std::function<void(const std::optional<std::vector<budget::Outlay>>&)>;

  Client(Host& host, const std::vector<Address>& controllers, OnChange on_change);
  ~Client();

  // Replaces all terms. Only the difference is sent, until the controller holds it.
  void set_terms(std::vector<CampaignTerms> terms);

  // Whether this manager commands the bidders, so that its permits say what is bidding.
  void set_leading(bool leads);

  // `spend_unknown` for a campaign without a permission in force.
  const budget::Standing& standing(const std::string& campaign) const;

  // Whether the controller is answering, has caught up, and has judged the latest terms.
  bool current() const;

  // Calls back once, after the controller has judged the terms set so far, and with nothing if
  // it does not know the answer or does not give it within 2 s.
  void ask(const std::vector<SpendQuery>& queries, OnAnswer done);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace crosstalk::budget_link
