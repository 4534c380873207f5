#pragma once

#include <set>

#include "../commands.hpp"
#include "shared_board.hpp"

namespace crosstalk::manager {

// Keeps the board of campaigns up to date, from the plan and the controller's figures.
class CampaignWatch {
 public:
  CampaignWatch(const Parts& parts, Viewers& viewers);

  // Before the plan is given them.
  void on_campaigns(const fleet::Campaigns& campaigns);
  // Its state may have changed.
  void touch(const std::string& id) { touched_.insert(id); }

  // Reviews what was touched, and measures the next few thousand campaigns and those in `focus`.
  // With nobody watching, it measures only if the platform has spent. False if one is under way.
  bool survey(bool is_watched, std::vector<std::string> focus, Task done);

  // Gives the page of one campaign its JSON, now or later.
  void describe(const std::string& id, std::function<void(const std::string&)> done) const;

  SharedBoard& board() { return board_; }
  const console::History& platform_history() const { return platform_history_; }
  // Of all campaigns. Nothing while the controller does not answer.
  const std::optional<budget::Outlay>& platform() const { return platform_; }
  std::size_t unreadable_count() const { return unreadable_count_; }

 private:
  void on_platform(const std::optional<budget::Outlay>& outlay, bool is_watched);
  void review_some();
  void measure_some();

  Parts parts_;
  SharedBoard board_;
  console::Conditions conditions_;
  std::set<std::string> touched_;
  std::size_t unreadable_count_ = 0;
  std::optional<budget::Outlay> platform_;
  console::History platform_history_;
  WallTime spent_at_;
  std::size_t unmeasured_count_ = 0;  // Since the platform last spent.
  std::size_t next_ = 0;              // In the plan's list.

  // The survey under way.
  Task done_;
  std::set<std::string> to_review_;
  std::vector<std::string> to_measure_;
};

}  // namespace crosstalk::manager
