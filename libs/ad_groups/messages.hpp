#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ad_groups/terms.hpp"
#include "core/time.hpp"

// What a gate and budget-controller tell each other. Amounts are totals since the gate's start, so
// a repeat does no harm, and the next message makes up for a lost one.
namespace crosstalk::ad_groups {

// How long grants last, from the sending of the report that was answered.
constexpr Duration lease = 3s;

struct Usage {
  GroupId group = 0;
  Money used;
  std::int64_t insertions = 0;
  bool refused = false;  // Since the last report.
};

// Once a gate has sent one, it ignores the replies to earlier ones.
struct Report {
  std::string gate;
  std::int64_t number = 0;
  // Names every group. Otherwise only the changed ones, and the gate has had the last reply.
  bool whole = false;
  bool leaving = false;  // It is whole, and the gate will use no more under this name.
  std::vector<Usage> usage;
};

struct Grant {
  GroupId group = 0;
  Money ceiling;  // For Usage::used.
  Money reserve;  // For one insertion.
};

struct Reply {
  enum class Kind {
    grants,  // Of the groups that changed, or of all if the report was whole.
    lost,    // The controller cannot follow, and needs a whole report.
    nudge,   // No answer to anything: there is news, which a report will fetch.
  };

  Kind kind = Kind::nudge;
  std::int64_t number = 0;  // The report's.
  bool renews_lease = false;
  std::vector<Grant> grants;
};

// They share a link with other messages, and this tells them apart.
constexpr bool is_gate_message(std::string_view bytes) { return bytes.starts_with('['); }

std::string encode(const Report& report);
std::string encode(const Reply& reply);
// Nothing if it is damaged, or of another version.
std::optional<Report> decode_report(std::string_view bytes);
std::optional<Reply> decode_reply(std::string_view bytes);

}  // namespace crosstalk::ad_groups
