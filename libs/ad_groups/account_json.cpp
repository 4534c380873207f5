#include "ad_groups/account_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/parse.hpp"
#include "core/text.hpp"

namespace crosstalk::ad_groups {
namespace {

using api::Json;

constexpr std::size_t name_size_max = 255;
// An account that was read can be put back, but these are not the sender's to set.
constexpr std::array ignored_amounts{"actualSpend", "inFlightSpend", "granted"};

void set_member(const std::string& name, const Json& value, Terms& terms) {
  const std::string text = api::text_of(value);
  const auto is = [&name](std::string_view known) { return equal_ignoring_case(name, known); };
  const auto rate = [&] {
    return value.is_null() ? std::nullopt : std::optional{rate_in(text, name)};
  };
  if (is("dailyBudget")) {
    terms.daily_budget = amount_in(text, name);
  } else if (is("itemPrice")) {
    terms.price = amount_in(text, name, price_max);
  } else if (is("impressionRate")) {
    terms.impression_rate = rate();
  } else if (is("actionRate")) {
    terms.action_rate = rate();
  } else if (is("adGroupName")) {
    terms.name = trim(text);
    if (terms.name.empty() || terms.name.size() > name_size_max || value.is_structured()) {
      throw Invalid{fmt::format("adGroupName must be text of 1 to {} bytes", name_size_max)};
    }
  } else if (is("adGroupId")) {
    if (value.is_null() || group_in(text) == terms.group) return;
    throw Invalid{
        fmt::format("adGroupId is {} in the body, but {} in the path", text, terms.group)};
  } else if (std::ranges::any_of(ignored_amounts, is)) {
    if (!value.is_null()) amount_in(text, name, amount_max + amount_max);
  } else if (!is("id") && !is("expectedRate")) {
    // Ignoring a misspelt budget would leave the old one in force.
    throw Invalid{
        fmt::format("An account has no member \"{}\". Give adGroupName, dailyBudget, itemPrice, "
                    "impressionRate or actionRate",
                    name.substr(0, 64))};
  }
}

}  // namespace

Terms terms_in(std::string_view body, GroupId id, const Group* existing) {
  const Json object = api::parse(body).value_or(nullptr);
  if (!object.is_object()) throw Invalid{"The body must be an account, as a JSON object"};
  const Money unset = Money::from_nanos(-1);
  Terms terms = existing != nullptr ? existing->terms
                                    : Terms{id, 0, fmt::format("Ad group {}", id), unset, unset};
  for (const auto& member : object.items()) set_member(member.key(), member.value(), terms);
  if (terms.daily_budget == unset) throw Invalid{"A new account needs dailyBudget"};
  if (terms.price == unset) throw Invalid{"A new account needs itemPrice"};
  return terms;
}

std::string account_json(const Group& group, const Bank& bank) {
  const Terms& terms = group.terms;
  const Rules& rules = bank.rules();
  return fmt::format(
      R"({{"id":{},"adGroupId":{},"adGroupName":{},"actualSpend":{},"inFlightSpend":{},)"
      R"("dailyBudget":{},"itemPrice":{},"impressionRate":{},"actionRate":{},)"
      R"("expectedRate":{:.6g},"granted":{}}})",
      terms.number, terms.group, api::dump(terms.name), group.actual(bank.periods()).text(),
      group.in_flight.reserved().text(), terms.daily_budget.text(), terms.price.text(),
      terms.impression_rate.value_or(rules.impression_rate),
      terms.action_rate.value_or(rules.action_rate), group.in_flight.rate(group.set_rate(rules)),
      group.granted().text());
}

std::string poll_json(const Group& group, const Bank& bank) {
  return fmt::format(R"({{"adGroupId":{},"actual":{},"predicted":{}}})", group.terms.group,
                     group.actual(bank.periods()).text(), group.in_flight.reserved().text());
}

}  // namespace crosstalk::ad_groups
