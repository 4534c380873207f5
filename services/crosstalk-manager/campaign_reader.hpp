#pragma once

#include <optional>
#include <string>

#include "campaign/compile.hpp"
#include "fleet/plan.hpp"
#include "mysql/connection.hpp"

namespace crosstalk::manager {

// Reads the campaign manager's tables and compiles them. It blocks.
class CampaignReader {
 public:
  explicit CampaignReader(campaign::Site site) : site_{std::move(site)} {}

  // Nothing if no row has changed since the last call. A campaign that compiles as it did then is
  // the same object.
  std::optional<fleet::Campaigns> read_changes(mysql::Connection& connection);
  // Makes the next call read every row.
  void forget() { fingerprint_.clear(); }

 private:
  fleet::Campaigns share_unchanged(std::vector<campaign::Campaign> compiled) const;

  campaign::Site site_;
  std::string fingerprint_;
  fleet::Campaigns campaigns_;
  bool last_read_worked_ = false;
  bool has_just_read_ = false;
};

}  // namespace crosstalk::manager
