#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace crosstalk::fleet {

struct NoBid {
  std::string creative;  // "Global" for the campaign as a whole.
  std::string exchange;
  std::string reason;
  std::int64_t count = 0;
  WallTime last_seen;

  bool operator==(const NoBid&) const = default;
};

// Bidders' own reasons for not bidding, from the `reasons` topic. A reason is counted from its
// first report until it has not been seen for 15 minutes.
class NoBids {
 public:
  // A record holds one JSON object a line. Returns how many lines were left out, as unreadable or
  // past the limits.
  int add(std::string_view record, WallTime now);
  void forget_old(WallTime now);

  // The most frequent first.
  std::vector<NoBid> of(const std::string& campaign) const;

 private:
  bool add_line(std::string_view line, WallTime now);

  std::map<std::string, std::vector<NoBid>> by_campaign_;
  std::size_t size_ = 0;
};

}  // namespace crosstalk::fleet
