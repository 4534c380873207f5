#pragma once

#include "daemon/daemon.hpp"
#include "seller_check.hpp"

namespace crosstalk::inventory {

struct GateSettings {
  static GateSettings read(Config&) { return {}; }
};

// Answers whether an ad group may insert an ad.
class Gate : public Service {
 public:
  Gate(Host&, const GateSettings&) {}

  void check_sellers_with(SellerCheck check) { seller_check_ = std::move(check); }
  std::vector<std::string> problems() const override { return {}; }

 private:
  SellerCheck seller_check_;
};

}  // namespace crosstalk::inventory
