#pragma once

#include "campaign_file/plan.hpp"
#include "mysql/connection.hpp"

// The campaign manager's tables in MySQL, as campaign files see them: with each campaign's pacing
// as one more column.
namespace crosstalk::ctl {

class CampaignTables {
 public:
  enum class Lock { none, for_update };

  explicit CampaignTables(mysql::Connection& connection);

  const std::vector<std::string>& missing() const { return missing_; }
  // Not within a transaction, which it would commit.
  void create_missing();

  // A missing table reads as the empty one that create_missing() would make.
  campaign_file::Sheets read(Lock lock);
  // `now` goes into `created_at` and `updated_at`.
  void write(const campaign_file::Change& change, const std::string& now);

 private:
  void add_pacings(campaign_file::Sheet& campaigns);
  void write_pacing(const campaign_file::Change& change);
  void insert(std::string_view table, campaign_file::Record record, const std::string& now);
  void update(const campaign_file::Change& change, const std::string& now);

  mysql::Connection& connection_;
  campaign_file::Sheets shapes_;
  std::vector<std::string> missing_;
  bool has_pacing_table_ = false;
};

}  // namespace crosstalk::ctl
