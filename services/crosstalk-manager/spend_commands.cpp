#include "call.hpp"
#include "commands.hpp"
#include "core/text.hpp"

namespace crosstalk::manager {
namespace {

std::optional<CreativeKind> kind_in(const api::Request& request) {
  const std::string adtype = lower_case(request.text("adtype"));
  if (adtype.empty()) return std::nullopt;
  if (adtype == "banner") return CreativeKind::banner;
  if (adtype == "video") return CreativeKind::video;
  throw api::Failure{"The member adtype must be banner or video"};
}

void get_values(const Parts& parts, const CallPtr& call) {
  const api::Request& request = call->request;
  const std::string creative = request.text("creative");
  const std::string campaign =
      creative.empty() ? request.text("campaign") : request.required("campaign");
  parts.budgets.ask_spend({campaign, creative, kind_in(request)}, [call](const auto& spend) {
    if (!spend) return call->fail("Spend is unknown: budget-controller has not answered");
    call->reply.update({{"total_value", api::amount(spend->total)},
                        {"daily_value", api::amount(spend->daily)},
                        {"hourly_value", api::amount(spend->hourly)}});
    call->succeed();
  });
}

}  // namespace

void add_spend_commands(ApiRoute& api, const Parts& parts) {
  api.add("GetValues#", {"adtype"}, std::bind_front(get_values, parts));
}

}  // namespace crosstalk::manager
