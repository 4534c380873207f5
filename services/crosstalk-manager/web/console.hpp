#pragma once

#include "bidder_watch.hpp"
#include "campaign_watch.hpp"
#include "group_watch.hpp"
#include "pipeline_watch.hpp"
#include "webhook.hpp"

namespace crosstalk::manager {

// The server's side of the console. Each second it looks once, and sends all consoles the same
// bytes. With none open it keeps only history, the metrics and the webhook going.
class Console {
 public:
  Console(Host& host, const Settings& settings, const Parts& parts, const Service& manager);

  CampaignWatch& campaigns() { return campaigns_; }

 private:
  void tick();
  void attend(WallTime now);
  std::vector<console::Concern> find_concerns();
  void send_pulse();
  void greet(const Viewers::Socket& socket);
  void on_topic(const Viewers::Socket& socket, const std::string& topic);
  void describe(const std::string& topic, std::function<void(const std::string&)> done);
  std::string pulse() const;
  void serve_held(const http::Request& request, const http::Respond& respond) const;

  Parts parts_;
  const Service& manager_;
  Metrics& metrics_;
  const std::string region_;
  const bool only_observes_;
  Viewers viewers_;
  CampaignWatch campaigns_;
  GroupWatch groups_;
  BidderWatch bidders_;
  PipelineWatch pipeline_;
  console::Attention attention_;
  std::optional<Webhook> webhook_;
  bool was_standby_ = false;
  std::int64_t ticks_ = 0;
  Timer timer_;
};

}  // namespace crosstalk::manager
