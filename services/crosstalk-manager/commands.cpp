#include "commands.hpp"

#include "call.hpp"
#include "core/text.hpp"

namespace crosstalk::manager {

const fleet::Campaigns& Parts::campaigns() const {
  // An empty answer would pass for "there are none".
  if (!catalog.loaded()) throw api::Failure{"The campaigns have not been read from MySQL yet"};
  return plan.campaigns();
}

const campaign::Campaign& Parts::campaign_of(const Call& call) const {
  campaigns();
  const std::string id = call.request.required("campaign");
  const campaign::Campaign* found = plan.find(id);
  if (found == nullptr) throw api::Failure{"No such campaign: " + id};
  return *found;
}

bool Parts::is_active(const std::string& id) const {
  const fleet::WantedPtr wanted = plan.wanted(id);
  return wanted && wanted->may_spend;
}

fleet::Situation Parts::situation(const campaign::Campaign& campaign) const {
  return plan.situation(campaign, read_clocks().wall);
}

std::map<std::string, fleet::Bidder>& Parts::bidders() const {
  static std::map<std::string, fleet::Bidder> none;
  return steering.fleet() == nullptr ? none : steering.fleet()->bidders();
}

void Parts::catch_up(const CallPtr& call, Catalog::Depth depth, Task done) const {
  catalog.refresh(depth, [&budgets = budgets, call, done = std::move(done)](const auto& fault) {
    if (fault) return call->fail(*fault);
    // Any question will do: the controller answers once it has judged the latest terms.
    budgets.ask_spend({.campaign = "0"}, [done](const auto& /*spend*/) { done(); });
  });
}

void Parts::require_orders() const {
  if (steering.is_standby()) throw api::Failure{"This manager is a standby. Ask the one that is ready."};
  if (!keeper.has_ever_loaded()) throw api::Failure{"The manager has not reached MySQL yet"};
}

void Parts::commit_order(const CallPtr& call, audit::Entry entry, Task done) const {
  steering.step_soon();
  keeper.commit(std::move(entry), [call, done = std::move(done)](bool stored) {
    if (!stored) {
      call->reply["message"] = "This is in force, but MySQL is away: a restart before it returns would undo it";
    }
    done();
  });
}

std::optional<CreativeKind> adtype_of(const Call& call) {
  const std::string adtype = lower_case(call.request.text("adtype"));
  if (adtype.empty()) return std::nullopt;
  for (const CreativeKind kind : {CreativeKind::banner, CreativeKind::video}) {
    if (adtype == name_of(kind)) return kind;
  }
  throw api::Failure{"The member adtype must be banner or video"};
}

}  // namespace crosstalk::manager
