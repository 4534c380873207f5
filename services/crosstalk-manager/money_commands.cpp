#include <array>

#include "call.hpp"
#include "campaign/creative.hpp"
#include "campaign/deals.hpp"
#include "campaign/pacing.hpp"
#include "commands.hpp"
#include "core/text.hpp"
#include "money_rows.hpp"
#include "mysql/pool.hpp"

namespace crosstalk::manager {
namespace {

// SetBudget# takes either name, so that what GetBudget# gave can be sent back.
struct LimitMember {
  const char* set_name;
  const char* get_name;
  std::optional<Money> Limits::* limit;
};

constexpr std::array<LimitMember, 3> limit_members{
    {{"total", "total_budget", &Limits::total},
     {"daily", "budget_limit_daily", &Limits::daily},
     {"hourly", "budget_limit_hourly", &Limits::hourly}}};

// The campaign manager's money columns are decimal(15,6). MySQL would round a longer fraction.
std::string column_value(const api::Request& request, std::string_view member) {
  const auto value = Money::parse(request.required(member));
  if (!value || *value < Money{} || *value >= Money::parse("1e9") || value->nanos() % 1000 != 0) {
    throw api::Failure{fmt::format(
        "The member {} must be a number from 0 to 999999999.999999, with at most six decimals",
        member)};
  }
  return value->text();
}

api::Json budget_members(const MoneyRow& row) {
  api::Json members;
  for (const LimitMember& member : limit_members)
    members[member.get_name] = api::amount(row.limits.*member.limit);
  return members;
}

api::Json price_members(const MoneyRow& row) {
  api::Json members{{"price", api::cpm(row.price)}};
  for (const campaign::Deal& deal : campaign::deals_in(row.deals)) {
    if (deal.price) members["deals"].push_back({{"id", deal.id}, {"price", api::cpm(*deal.price)}});
  }
  return members;
}

api::Json pacing_members(const MoneyRow& row) { return {{"pacing", row.pacing}}; }

// What the commands for budgets, prices and pacing each do differently.
struct Aspect {
  api::Json (*members)(const MoneyRow&);
  const char* unknown_creative;
  bool is_pacing = false;
};

constexpr Aspect budget_aspect{budget_members, "No campaign/creative defined: "};
constexpr Aspect price_aspect{price_members, "No campaign/creative defined for "};
constexpr Aspect pacing_aspect{pacing_members, "", true};

RowName name_in(const Call& call) {
  return {call.request.required("campaign"), std::string{trim(call.request.text("creative"))},
          adtype_of(call)};
}

MoneyRow existing_row(mysql::Connection& connection, const RowName& name, const Aspect& aspect,
                      Intent intent) {
  if (auto row = read_row(connection, name, intent)) {
    if (aspect.is_pacing) row->pacing = read_pacing(connection, row->id);
    return *row;
  }
  throw api::Failure{name.creative.empty()
                         ? "No campaign defined: " + name.campaign
                         : aspect.unknown_creative + name.campaign + '/' + name.creative};
}

class MoneyCommands {
 public:
  MoneyCommands(const Parts& parts, const Settings& settings)
      : parts_{parts},
        region_{settings.site.region},
        protected_{settings.protected_campaigns},
        bid_max_{settings.site.bid_max},
        readers_{parts.loop, settings.database},
        writers_{parts.loop, settings.database} {}

  void get_budget(const CallPtr& call) { get(call, budget_aspect); }

  void get_price(const CallPtr& call) {
    call->request.required("creative");
    call->reply["price"] = api::cpm({});  // RTB4FREE has it even in an error.
    get(call, price_aspect);
  }

  void set_budget(const CallPtr& call) {
    const api::Request& request = call->request;
    std::vector<std::pair<std::optional<Money> Limits::*, std::optional<Money>>> changes;
    for (const auto& [set_name, get_name, limit] : limit_members) {
      if (request.has(set_name) && request.has(get_name)) {
        throw api::Failure{fmt::format("Give {} or {}, not both", set_name, get_name)};
      }
      const char* name = request.has(set_name) ? set_name : get_name;
      if (!request.has(name)) continue;
      const auto value =
          request.members.at(name) ? Money::parse(column_value(request, name)) : std::nullopt;
      call->reply[name] = api::amount(value);
      if (value == Money{} && !request.text("creative").empty()) {
        call->reply["message"] =
            "For a creative, 0 means no limit. To stop one, set its price to 0";
      }
      changes.emplace_back(limit, value);
    }
    if (changes.empty()) throw api::Failure{"SetBudget# needs the member total, daily or hourly"};
    change(call, budget_aspect, [changes](MoneyRow& row) {
      const bool had_total = row.limits.total.has_value();
      for (const auto& [limit, value] : changes) row.limits.*limit = value;
      if (!row.kind && had_total && !row.limits.total)
        throw api::Failure{"A campaign cannot run without a total budget"};
    });
  }

  void set_price(const CallPtr& call) {
    call->request.required("creative");
    const Money price = Money::parse_cpm(column_value(call->request, "price")).value();
    call->reply["price"] = api::cpm(price);
    if (const auto objection = campaign::objection_to(price, bid_max_)) {
      throw api::Failure{fmt::format("The price {} {}", price.cpm_text(), *objection)};
    }
    change(call, price_aspect, [price, deal = call->request.text("deal")](MoneyRow& row) {
      if (deal.empty()) {
        row.price = price;
      } else if (const auto deals = campaign::with_deal_price(row.deals, trim(deal), price)) {
        row.deals = *deals;
      } else {
        throw api::Failure{"No such deal: " + deal};
      }
    });
  }

  void get_pacing(const CallPtr& call) {
    require_whole_campaign(*call);
    get(call, pacing_aspect);
  }

  void set_pacing(const CallPtr& call) {
    require_whole_campaign(*call);
    const auto pacing = campaign::parse_pacing(call->request.required("pacing"));
    if (!pacing)
      throw api::Failure{fmt::format("The member pacing must be {}", campaign::pacing_choices)};
    call->reply["pacing"] = name_of(*pacing);
    change(call, pacing_aspect, [pacing](MoneyRow& row) { row.pacing = name_of(*pacing); });
  }

 private:
  void succeed(Call& call, const Aspect& aspect) const {
    const campaign::Campaign* known =
        aspect.is_pacing ? parts_.plan.find(name_in(call).campaign) : nullptr;
    // Another region's campaign is unknown here, and an edit may not have been read yet.
    if (known != nullptr && call.reply["pacing"] == name_of(known->pacing)) {
      call.reply["effect"] = describe_pacing(*known);
    }
    call.succeed();
  }

  void get(const CallPtr& call, const Aspect& aspect) {
    const auto row = std::make_shared<MoneyRow>();
    readers_.run(
        [row, &aspect, name = name_in(*call)](mysql::Connection& connection) {
          *row = existing_row(connection, name, aspect, Intent::read);
        },
        [this, row, &aspect, call](const auto& fault) {
          if (fault) return call->fail(*fault);
          call->reply.update(aspect.members(*row));
          succeed(*call, aspect);
        });
  }

  // `edit` runs on another thread, with the row locked.
  void change(const CallPtr& call, const Aspect& aspect, std::function<void(MoneyRow&)> edit) {
    const RowName name = name_in(*call);
    require_unprotected(protected_, name.campaign);
    if (!parts_.keeper.has_ever_loaded())
      throw api::Failure{"The manager has not reached MySQL yet"};
    writers_.run(
        [this, call, &aspect, name, edit = std::move(edit)](mysql::Connection& connection) {
          connection.transaction([&] {
            const MoneyRow before = existing_row(connection, name, aspect, Intent::change);
            MoneyRow after = before;
            edit(after);
            if (after == before) return;
            write_row(connection, before, after);
            const audit::Entry entry =
                call->audit_entry(before.subject(), aspect.members(before), aspect.members(after));
            audit::write(connection, region_, {&entry, 1});
          });
        },
        [this, call, &aspect](const auto& fault) {
          if (fault) return call->fail(*fault);
          parts_.catalog.refresh(
              Catalog::Depth::changes, [this, call, &aspect](const auto& unread) {
                if (unread)
                  call->reply["message"] = "This is stored, and acts once MySQL can be read again";
                parts_.budgets.ask(
                    {}, [this, call, &aspect](const auto& /*outlays*/) { succeed(*call, aspect); });
              });
        });
  }

  Parts parts_;
  std::string region_;
  std::vector<std::string> protected_;
  std::optional<Money> bid_max_;
  // Apart, so that changes waiting for a lock never hold up a read.
  mysql::Pool readers_;
  mysql::Pool writers_;
};

}  // namespace

void add_money_commands(ApiRoute& api, const Parts& parts, const Settings& settings) {
  const auto commands = std::make_shared<MoneyCommands>(parts, settings);
  std::vector<std::string> limits{"adtype"};
  for (const LimitMember& member : limit_members)
    limits.insert(limits.end(), {member.set_name, member.get_name});
  api.add("GetBudget#", {"adtype"}, std::bind_front(&MoneyCommands::get_budget, commands));
  api.add("SetBudget#", limits, std::bind_front(&MoneyCommands::set_budget, commands));
  api.add("GetPrice#", {"adtype"}, std::bind_front(&MoneyCommands::get_price, commands));
  api.add("SetPrice#", {"adtype", "price", "deal"},
          std::bind_front(&MoneyCommands::set_price, commands));
  api.add("GetPacing#", {}, std::bind_front(&MoneyCommands::get_pacing, commands));
  api.add("SetPacing#", {"pacing"}, std::bind_front(&MoneyCommands::set_pacing, commands));
}

}  // namespace crosstalk::manager
