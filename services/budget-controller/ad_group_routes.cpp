#include "ad_group_routes.hpp"

#include <algorithm>

#include "ad_groups/account_json.hpp"
#include "core/text.hpp"

namespace crosstalk::controller {
namespace {

using namespace ad_groups;

constexpr std::size_t groups_max = 100'000;

// One request, once there is a bank.
class Call {
 public:
  Call(AdGroupKeeper& keeper, const http::Request& request, const http::Respond& respond)
      : keeper_{keeper}, bank_{*keeper.bank()}, request_{request}, respond_{respond} {}

  void run() try {
    std::vector<std::string_view> parts = split(request_.path, '/');
    std::erase(parts, "");
    const std::string_view action = parts.size() > 1 ? parts[1] : "";
    if (parts.size() == 1 || (parts.size() == 2 && action == "eligible")) {
      return list(action.empty());
    }
    if (parts.size() == 2) return is("PUT") ? put(group_in(action)) : show(action, account_json);
    if (parts.size() == 3 && action == "poll") return show(parts[2], poll_json);
    if (parts.size() == 3 && (action == "actual" || action == "inFlight")) {
      return add(action == "actual", group_in(parts[2]));
    }
    refuse(404, "No such path");
  } catch (const Invalid& mistake) {
    refuse(400, mistake.what());
  }

 private:
  bool is(std::string_view method) const { return request_.method == method; }
  bool reads() const { return is("GET") || is("HEAD"); }
  void refuse(int status, std::string_view why) const { respond_(http::refusal(status, why)); }
  void refuse_unknown(GroupId id) const { refuse(404, fmt::format("There is no ad group {}", id)); }
  void refuse_unstored() const { refuse(503, "The ledger cannot be written now"); }

  void list(bool all) const {
    if (!reads()) return refuse(405, "Use GET");
    std::string text = "[";
    for (const auto& [id, group] : bank_.groups()) {
      const Money spend = group.actual(bank_.periods()) + group.in_flight.reserved();
      if (!all && spend > group.terms.daily_budget) continue;
      if (text.size() > 1) text += ',';
      text += account_json(group, bank_);
    }
    respond_({.body = text + ']'});
  }

  void show(std::string_view name, std::string (*json_of)(const Group&, const Bank&)) const {
    if (!reads()) return refuse(405, "Use GET");
    const GroupId id = group_in(name);
    const Group* group = bank_.find(id);
    group == nullptr ? refuse_unknown(id) : respond_({.body = json_of(*group, bank_)});
  }

  void put(GroupId id) {
    const Group* existing = bank_.find(id);
    Terms terms = terms_in(request_.body, id, existing);
    if (existing == nullptr && bank_.groups().size() >= groups_max) {
      return refuse(409, fmt::format("A region has at most {} ad groups", groups_max));
    }
    if (const auto other = bank_.named(terms.name); other && other != id) {
      return refuse(409, fmt::format("Ad group {} has that adGroupName", *other));
    }
    if (!keeper_.can_store()) return refuse_unstored();

    std::string before = existing == nullptr ? "null" : account_json(*existing, bank_);
    bank_.put(std::move(terms));
    const std::string after = account_json(*bank_.find(id), bank_);
    commit(audit::Entry{read_clocks().wall, '@' + request_.peer, "PUT /budget",
                        fmt::format("ad group {}", id), std::move(before), after},
           after);
  }

  void add(bool is_impression, GroupId id) {
    if (!is("PUT")) return refuse(405, "Use PUT");
    if (bank_.find(id) == nullptr) return refuse_unknown(id);
    const Money amount = is_impression ? Money{} : amount_in(request_.body, "The amount");
    if (!keeper_.can_store()) return refuse_unstored();
    const WallTime now = read_clocks().wall;
    if (is_impression) {
      bank_.charge(id, 1, std::chrono::floor<std::chrono::hours>(now), now);
    } else {
      bank_.reserve(id, amount, now);
    }
    commit({}, "");
  }

  void commit(std::optional<audit::Entry> record, const std::string& body) {
    keeper_.flush(std::move(record), [respond = respond_, body](bool stored) {
      respond(stored ? http::Response{.body = body}
                     : http::refusal(503,
                                     "The ledger cannot be written now, and the change may yet "
                                     "be stored. Read the account before sending it again"));
    });
  }

  AdGroupKeeper& keeper_;
  Bank& bank_;
  const http::Request& request_;
  const http::Respond& respond_;
};

}  // namespace

void add_ad_group_routes(http::Router& routes, Leadership& leadership, AdGroupKeeper& keeper) {
  routes.add_tree("/budget",
                  leadership.only_leading([&keeper](const auto& request, const auto& respond) {
                    keeper.want_bank([&keeper, request, respond](bool has_bank) {
                      if (has_bank) return Call{keeper, request, respond}.run();
                      respond(http::refusal(503, "The ledger cannot be read now"));
                    });
                  }));
}

}  // namespace crosstalk::controller
