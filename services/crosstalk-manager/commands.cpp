#include "commands.hpp"

#include <algorithm>

#include "call.hpp"
#include "core/text.hpp"

namespace crosstalk::manager {
namespace {

constexpr const char* standby_refusal = "This manager is a standby. Ask the one that is ready.";

struct List {
  CallPtr call;
  std::string member;
  std::size_t count = 0;
  std::function<api::Json(std::size_t)> item;
  std::size_t written = 0;
  std::string text = "[";
};

void write_some(Loop& loop, const std::shared_ptr<List>& list) {
  constexpr std::size_t items_per_turn = 200;
  const std::size_t end = std::min(list->count, list->written + items_per_turn);
  for (; list->written < end; ++list->written) {
    if (list->written > 0) list->text += ',';
    list->text += api::dump(list->item(list->written));
  }
  if (end < list->count) return loop.post([&loop, list] { write_some(loop, list); });
  list->call->reply[list->member] = api::verbatim(list->text += ']');
  list->call->succeed();
}

}  // namespace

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
    // The controller answers once it has judged the latest terms.
    budgets.ask({}, [done](const auto& /*outlays*/) { done(); });
  });
}

void Parts::succeed_with_list(const CallPtr& call, std::string member, std::size_t count,
                              std::function<api::Json(std::size_t)> item) const {
  write_some(loop, std::make_shared<List>(List{call, std::move(member), count, std::move(item)}));
}

void Parts::require_orders() const {
  if (steering.is_standby()) throw api::Failure{standby_refusal};
  if (!keeper.has_ever_loaded()) throw api::Failure{"The manager has not reached MySQL yet"};
  if (!keeper.is_writer()) throw api::Failure{"This manager does not lead yet. Try again."};
}

void Parts::commit_order(const CallPtr& call, audit::Entry entry, Task done) const {
  steering.step_soon();
  keeper.commit(std::move(entry), [&keeper = keeper, call, done = std::move(done)](bool stored) {
    if (!keeper.is_writer()) return call->fail(standby_refusal);
    if (!stored) {
      call->reply["message"] =
          "This is in force, but MySQL is away: a restart before it returns would undo it";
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

void require_whole_campaign(const Call& call) {
  if (trim(call.request.text("creative")).empty()) return;
  throw api::Failure{call.request.text("type") + " is for a whole campaign, and takes no creative"};
}

void require_unprotected(const std::vector<std::string>& protected_ids, const std::string& id) {
  const auto is_this = [&](const std::string& each) {
    return parse_number(each) == parse_number(id);
  };
  if (std::ranges::any_of(protected_ids, is_this)) {
    throw api::Failure{"Error: campaign is not authorized to receive price modifications"};
  }
}

}  // namespace crosstalk::manager
