#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "campaign/compile.hpp"
#include "fleet/plan.hpp"
#include "mysql/connection.hpp"

namespace crosstalk::manager {

// Reads the campaign manager's tables and compiles them. It blocks.
class CampaignReader {
 public:
  explicit CampaignReader(campaign::Site site) : site_{std::move(site)} {}

  enum class Depth {
    glance,   // At a large database, it may miss for a minute what the server keeps no time of.
    changes,  // It finds any.
    everything,
  };

  // Nothing if no row has changed since the last call. A campaign that compiles as it did then is
  // the same object.
  std::optional<fleet::Campaigns> read_changes(mysql::Connection& connection, Depth depth);

 private:
  struct Seen {
    std::vector<std::string> columns;
    std::string write_time;  // Empty if the server gives none that can be relied on.
    std::string sums;
  };
  using Survey = std::map<std::string_view, Seen>;  // By table.
  using WriteTimes = std::map<std::string, std::string>;

  Survey take_survey(mysql::Connection& connection, WriteTimes write_times, Depth depth);
  fleet::Campaigns compile(const campaign::Tables& tables) const;

  campaign::Site site_;
  Survey survey_;
  SteadyTime sum_all_at_;
  fleet::Campaigns campaigns_;
  bool last_read_worked_ = false;
  bool has_just_read_ = false;
};

}  // namespace crosstalk::manager
