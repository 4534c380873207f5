#include "adstxt/question.hpp"

#include <fmt/format.h>

#include <array>

#include "adstxt/wording.hpp"

namespace crosstalk::adstxt {
namespace {

// In the order of Reason.
constexpr auto wordings = std::to_array<Wording>({
    {"listed", "The file lists this seller."},
    {"listed_by_partner", "The inventory partner's file lists this seller."},
    {"not_listed", "The file does not list this seller."},
    {"partner_not_declared", "The file lists neither this seller nor this inventory partner."},
    {"not_listed_by_partner", "Neither the file nor the inventory partner's lists this seller."},
    {"no_file", "The domain has no usable file."},
    {"file_too_old", "The last good copy of the file is too old to go by."},
    {"no_developer_site", "The app's listing names no developer's site."},
    {"partner_has_no_file", "The inventory partner has no usable file."},
    {"no_domain", "The question names no domain or app."},
    {"no_seller", "The question lacks the seller's system or account."},
    {"store_not_trusted", "The app's store is not among adstxt.app_stores."},
    {"no_listing", "The app's listing could not be read."},
    {"bundle_mismatch", "The store's listing is of another app than the bundle."},
    {"not_fetched", "The file has not been fetched yet."},
    {"no_store_url", "The bundle alone does not identify a known app. Give its store URL."},
});

void append_json(std::string& json, const ChainChecks& chain) {
  const auto out = std::back_inserter(json);
  fmt::format_to(out, R"(,"chain":{{"complete":{},"managed":{})", chain.complete, chain.managed);
  for (const auto& [name, check] : {std::pair{"form", chain.form},
                                    {"last_node", chain.last_node},
                                    {"nodes_listed", chain.nodes_listed},
                                    {"sellers_known", chain.sellers_known},
                                    {"first_seller", chain.first_seller},
                                    {"later_sellers", chain.later_sellers},
                                    {"relationships", chain.relationships}}) {
    fmt::format_to(out, R"(,"{}":{{"result":"{}")", name, name_of(check.result));
    if (check.node) fmt::format_to(out, R"(,"node":{})", *check.node);
    json += '}';
  }
  json += '}';
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"authorised", "unauthorised", "non-participating", "inconclusive",
                             "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Reason reason) {
  return wordings.at(static_cast<std::size_t>(reason)).name;
}

std::string_view explain(Reason reason) {
  return wordings.at(static_cast<std::size_t>(reason)).sentence;
}

std::string_view name_of(Result result) {
  constexpr std::array names{"passed", "cannot_tell", "warning", "failed"};
  return names.at(static_cast<std::size_t>(result));
}

void append_json(std::string& json, const Answer& answer) {
  const auto out = std::back_inserter(json);
  const auto [direct, reseller] = answer.listed;
  fmt::format_to(out, R"({{"verdict":"{}","reason":"{}","message":"{}","relationships":[{}{}{}])",
                 name_of(answer.verdict), name_of(answer.reason), explain(answer.reason),
                 direct ? R"("DIRECT")" : "", direct && reseller ? "," : "",
                 reseller ? R"("RESELLER")" : "");
  if (const std::string_view name = answer.source.name; !name.empty()) {
    fmt::format_to(out, R"(,"domain":"{}","file":"{}","outcome":"{}")",
                   name.substr(0, name.find('/')), name_of(answer.source.kind),
                   name_of(answer.outcome));
  }
  if (answer.age) fmt::format_to(out, R"(,"age_s":{})", *answer.age / 1s);
  if (answer.chain) append_json(json, *answer.chain);
  json += '}';
}

}  // namespace crosstalk::adstxt
