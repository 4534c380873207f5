#pragma once

#include <string>
#include <vector>

#include "crawl/visit.hpp"
#include "crawler/store.hpp"
#include "daemon/config.hpp"

namespace crosstalk::crawler {

struct Settings {
  http_client::FetcherSettings network;
  crawl::Rules rules;
  std::size_t parallelism = 500;
  Duration host_pause = 250ms;
  Duration pass_interval = 24h;
  std::size_t on_demand_per_second = 20;
  adstxt::Kind listed_kind = adstxt::Kind::ads_txt;
  bool follows_systems = false;  // Fetch the sellers.json of each system that a file names.
  std::vector<StoreSpec> read_stores;
  std::vector<StoreSpec> write_stores;

  // The stores are those of read_store_properties().
  static Settings read(Config& config);
  static Settings read(Config& config, const crawl::Properties& stores);
};

// From `crawler.properties_file` and `crawler.stores`, with the ioneoss crawler's keys.
crawl::Properties read_store_properties(Config& config);

}  // namespace crosstalk::crawler
