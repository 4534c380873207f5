#pragma once

#include "campaign_file/sheet.hpp"
#include "campaign_file/yaml.hpp"
#include "core/money.hpp"

namespace crosstalk::campaign_file {

// One row that a file adds or alters.
struct Change {
  const Section* section = nullptr;
  std::int64_t id = 0;
  bool is_new = false;
  Item before;
  Item after;

  std::string subject() const;  // Such as "campaign 7".
  std::vector<std::string> changed_columns() const;
  bool changes_rules() const;
  bool changes_attributes() const { return before.attributes != after.attributes; }
};

// What makes the sheets say what the file says. A row that the file lists is as listed, and others
// are left alone; but a creative that its listed campaign no longer has is taken off it. No row
// with an id is deleted. `now` fills a new banner's start. Throws Mistakes.
std::vector<Change> plan(const Node& file, const Sheets& sheets, const std::string& now);

// The rows that tie a change's rules, or its exchange attributes, to it.
std::vector<Record> link_rows(const Change& change);
std::vector<Record> attribute_rows(const Change& change);

Sheets with_changes(Sheets sheets, const std::vector<Change>& changes);

// Why a changed campaign, although nothing is wrong with it, will not run in `region` from `now`.
// Nothing if it will, or if it is plainly not meant to.
Cell remark_on(const Change& change, std::string_view region, const std::string& now);

// Why each campaign that is meant to run would not, whatever its spend and the time.
using Obstacles = std::map<std::int64_t, std::vector<std::string>>;
Obstacles obstacles_in(Sheets sheets, std::optional<Money> bid_max = {});

}  // namespace crosstalk::campaign_file
