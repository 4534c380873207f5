#pragma once

#include <array>
#include <functional>
#include <string>

#include "adstxt/judge.hpp"
#include "adstxt/request.hpp"
#include "daemon/daemon.hpp"
#include "directory/directory.hpp"
#include "seller_check.hpp"

namespace crosstalk::inventory {

struct LookupSettings {
  std::string folder;
  adstxt::Policy policy;

  static LookupSettings read(Config& config);
};

// Answers whether a seller may sell a site's or an app's inventory, under /adstxt.
class Lookup : public Service {
 public:
  // Loads the index before it returns, so that the gate is never asked without it.
  Lookup(Host& host, const LookupSettings& settings);

  // For the crawler, which fills the directory and hears on the loop what lookups miss.
  adstxt::Directory& directory() { return directory_; }
  void on_unknown(adstxt::Want want) { want_ = std::move(want); }

  SellerCheck seller_check();
  std::vector<std::string> problems() const override { return {}; }

 private:
  adstxt::Answer answer(const adstxt::Question& question, WallTime now);
  void add_route(Host& host, const std::string& path,
                 void (Lookup::*handle)(const http::Request&, const http::Respond&));
  void summarise(const http::Request& request, const http::Respond& respond);
  void check(const http::Request& request, const http::Respond& respond);
  void show(const http::Request& request, const http::Respond& respond);
  void export_domains(const http::Request& request, const http::Respond& respond);
  // For what reads the disk or every file, which must not hold up the loop.
  void respond_later(std::function<http::Response()> work, const http::Respond& respond);

  Loop& loop_;
  const adstxt::Policy policy_;
  adstxt::Directory directory_;
  adstxt::Questions questions_;
  adstxt::Want want_;
  std::array<prometheus::Counter*, adstxt::verdict_count> answers_{};
  std::size_t waiting_ = 0;
  Timer gauges_;
  Worker worker_;
};

}  // namespace crosstalk::inventory
