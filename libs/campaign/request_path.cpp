#include "campaign/request_path.hpp"

#include <algorithm>
#include <array>

#include "campaign/typed_text.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

struct Fields {
  FieldKind kind;
  std::string_view names;
};

constexpr std::array fields{
    Fields{FieldKind::text,
           "bundle buyeruid carrier city country domain exchange gender id ifa ip ipv6 keywords "
           "language make metro model name os osv page ref region storeurl tagid ua ver zip"},
    Fields{FieldKind::number,
           "at bidfloor connectiontype coppa devicetype dnt h instl js lat linearity lmt lon "
           "maxduration minduration mobile paid placement pos ppi privacypolicy pxratio secure "
           "skip startdelay test tmax topframe w yob"},
    Fields{FieldKind::text_list, "badv bapp bcat bseat cat mimes pagecat sectioncat wlang wseat"},
    Fields{FieldKind::number_list, "api battr btype delivery expdir playbackmethod protocols"},
};

std::string_view fault_in(const Items& steps) {
  for (const std::string_view step : steps) {
    if (step.empty() || step.find_first_of(" \t\r\n,[]") != std::string_view::npos) {
      return "is not a dotted path such as request.imp.0.bidfloor";
    }
    if (step.size() > 1 && step.front() >= '0' && step.front() <= '9') {
      return "has a step that the bidder would cut to its first digit";
    }
  }
  // The bidder indexes these steps unchecked, on every request of every campaign.
  if (steps.front() == "rtb4free" && steps.size() < 3) {
    return "is too short; the form is rtb4free.geocode.city";
  }
  return {};
}

}  // namespace

std::optional<std::string_view> request_path(const Row& row, Column column,
                                             std::string_view typed) {
  constexpr std::string_view prefix = "request.";
  const bool has_prefix = equal_ignoring_case(typed.substr(0, prefix.size()), prefix);
  const std::string_view path = typed.substr(has_prefix ? prefix.size() : 0);
  const std::string_view fault = fault_in(split(path, '.'));
  if (fault.empty()) return path;
  row.fail(column, (excerpt(typed) + " ").append(fault));
  return std::nullopt;
}

FieldKind kind_of_field(std::string_view path) {
  static const auto kinds = [] {
    absl::flat_hash_map<std::string_view, FieldKind> by_name;
    for (const auto& [kind, names] : fields) {
      for (const std::string_view name : split(names, ' ')) by_name.emplace(name, kind);
    }
    return by_name;
  }();
  const Items steps = split(path, '.');
  const auto is_open = [](std::string_view step) { return step == "ext" || step == "*"; };
  const auto found = kinds.find(steps.back());
  return found == kinds.end() || std::ranges::any_of(steps, is_open) ? FieldKind::unknown
                                                                     : found->second;
}

}  // namespace crosstalk::campaign
