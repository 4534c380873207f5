#pragma once

#include <array>
#include <optional>

#include "ad_groups/requests.hpp"
#include "daemon/daemon.hpp"
#include "grant_link.hpp"
#include "insertion_log.hpp"
#include "seller_check.hpp"

namespace crosstalk::inventory {

struct GateSettings {
  std::vector<Address> controllers;
  kafka::Settings kafka;
  std::string insertions_topic;

  static GateSettings read(Config& config);
};

// Answers whether an ad group may insert an ad, and reserves its expected cost in the same step.
class Gate : public Service {
 public:
  Gate(Host& host, const GateSettings& settings);

  void check_sellers_with(SellerCheck check) { seller_check_ = std::move(check); }
  std::vector<std::string> problems() const override;
  void drain(const Task& done) override;

 private:
  enum Verdict { admitted, no_budget, no_lease, unauthorised, unknown_group, verdict_count };

  http::Response serve(const http::Request& request);
  Verdict decide(const ad_groups::Insertion& insertion, Now now);
  std::string state_json() const;

  SellerCheck seller_check_;
  ad_groups::RequestParser parser_;
  std::array<prometheus::Counter*, verdict_count> verdicts_{};
  const SteadyTime started_at_ = read_clocks().steady;
  InsertionLog log_;
  GrantLink grants_;
};

}  // namespace crosstalk::inventory
