#pragma once

#include <mutex>
#include <string>
#include <thread>

#include "crawler/demand.hpp"
#include "crawler/settings.hpp"
#include "daemon/daemon.hpp"

namespace crosstalk::inventory {

// Keeps the directory fresh, from a thread of its own, and serves GET /adstxt/crawler. Whatever
// goes wrong there, lookups and the gate go on.
class Recrawler : public Service {
 public:
  // `directory` outlives this.
  Recrawler(Host& host, crawler::Settings settings, adstxt::Directory& directory);

  // How lookups ask for what they miss.
  adstxt::Want want();

  std::vector<std::string> problems() const override { return {}; }

 private:
  void keep_crawling(const std::stop_token& stop);
  void crawl(const std::stop_token& stop);
  void publish(std::string status);

  Metrics& metrics_;
  const crawler::Settings settings_;
  adstxt::Directory& directory_;
  crawler::Demand demand_{settings_.on_demand_per_second};
  log::Outage outage_{"The crawler"};
  std::mutex mutex_;
  std::string status_ = "{}";
  std::jthread thread_;
};

}  // namespace crosstalk::inventory
