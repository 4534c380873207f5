#include "adstxt/judge.hpp"

#include <algorithm>

#include "adstxt/chain.hpp"
#include "adstxt/host.hpp"
#include "core/text.hpp"

namespace crosstalk::adstxt {
namespace {

Verdict verdict_of(Reason reason, bool names_partner) {
  switch (reason) {
    case Reason::listed:
    case Reason::listed_by_partner:
      return Verdict::authorised;
    case Reason::not_listed:
    case Reason::partner_not_declared:
    case Reason::not_listed_by_partner:
      return Verdict::unauthorised;
    case Reason::no_file:
    case Reason::file_too_old:
    case Reason::no_developer_site:
      return names_partner ? Verdict::inconclusive : Verdict::non_participating;
    case Reason::not_fetched:
    case Reason::no_store_url:
      return Verdict::unknown;
    default:
      return Verdict::inconclusive;
  }
}

// Exchanges often cut site.domain to the root, though the page's subdomain has a file of its own.
std::string host_of_site(const Question& question) {
  std::string domain = host_of(question.domain);
  if (question.page.empty()) return domain;
  std::string page = host_of(question.page);
  return domain.empty() || is_within(page, domain) ? page : domain;
}

// Apple's URLs write its numbers as "id123", and so do some exchanges.
std::string_view id_of(std::string_view bundle) {
  return bundle.starts_with("id") && parse_number(bundle.substr(2)) ? bundle.substr(2) : bundle;
}

std::string_view without_www(std::string_view host) {
  return host.substr(host.starts_with("www.") ? 4 : 0);
}

std::nullptr_t none(Answer& answer, Reason reason) {
  answer.reason = reason;
  return nullptr;
}

}  // namespace

Answer Judge::answer(const Question& question) const {
  const bool is_app = !question.bundle.empty() || !question.store_url.empty();
  const std::string host = is_app ? "" : host_of_site(question);
  reader_.prefetch_ads_txt(without_www(host));  // Most of a lookup is waiting for memory.
  const std::string system = host_of(question.system);
  const std::string name = Accounts::name_of(system, question.account);
  const HashedName seller{name};
  reader_.prefetch(seller);

  Answer answer;
  const HeldFile* file = is_app ? file_of_app(question, answer) : file_of_site(host, answer);
  Files files{.own = file};
  if (file != nullptr) {
    answer.listed = reader_.find(*file, seller);
    answer.reason = answer.listed ? Reason::listed : Reason::not_listed;
  }
  if (file != nullptr && !question.partner.empty()) {
    std::string partner = host_of(question.partner);
    Answer of_partner{.reason = Reason::partner_not_declared};
    files.names_partner = declarations_of(*file).has_partner(partner);
    if (files.names_partner) files.partner = file_of({.name = std::move(partner)}, of_partner);
    if (files.partner != nullptr) {
      of_partner.listed = reader_.find(*files.partner, seller);
      of_partner.reason =
          of_partner.listed ? Reason::listed_by_partner : Reason::not_listed_by_partner;
    } else if (files.names_partner && of_partner.reason != Reason::not_fetched) {
      of_partner.reason = Reason::partner_has_no_file;
    }
    if (!answer.listed && files.names_partner) answer = std::move(of_partner);
    if (!answer.listed && !files.names_partner) answer.reason = Reason::partner_not_declared;
  }
  if (file != nullptr && (question.system.empty() || question.account.empty())) {
    answer.reason = Reason::no_seller;
  }
  answer.verdict = verdict_of(answer.reason, !question.partner.empty());
  if (question.chain) answer.chain = check_chain(question, files, reader_, want_);
  return answer;
}

const HeldFile* Judge::file_of(Source source, Answer& answer) const {
  const HeldFile* file = reader_.file(source.kind, source.name);
  return if_usable(file, std::move(source), answer);
}

const HeldFile* Judge::if_usable(const HeldFile* file, Source source, Answer& answer) const {
  answer.source = std::move(source);
  answer.outcome = file == nullptr ? Outcome::pending : file->value.outcome.load();
  answer.age.reset();
  if (file == nullptr) {
    if (want_) want_(answer.source, {});
    return none(answer, Reason::not_fetched);
  }
  if (!file->value.has_copy) return none(answer, Reason::no_file);
  answer.age = std::max(now_ - file->value.confirmed_at.load(), Duration{});
  return answer.age > policy_.age_max ? none(answer, Reason::file_too_old) : file;
}

const HeldFile* Judge::file_of_site(const std::string& host, Answer& answer) const {
  // The usual host is a known root, which saves asking the list of public suffixes.
  const HeldFile* known = reader_.file(Kind::ads_txt, without_www(host));
  const bool is_known = known != nullptr && known->value.is_root;
  const std::string_view root = is_known ? without_www(host) : root_of(host);
  if (root.empty()) return none(answer, Reason::no_domain);
  Source source{.name = std::string{root}};
  const HeldFile* at_root =
      is_known ? if_usable(known, std::move(source), answer) : file_of(std::move(source), answer);
  if (at_root == nullptr) return nullptr;
  for (std::string_view name = host; name != root; name.remove_prefix(name.find('.') + 1)) {
    if (!declarations_of(*at_root).has_subdomain(name)) continue;
    Answer below;
    const HeldFile* own = file_of({.name = std::string{name}}, below);
    if (own == nullptr && below.reason != Reason::not_fetched) break;
    answer = std::move(below);
    return own;
  }
  return at_root;
}

const HeldFile* Judge::file_of_app(const Question& question, Answer& answer) const {
  const HeldApp* listing = listing_of(question, answer);
  if (listing == nullptr) return nullptr;
  const std::string& host = listing->app.developer_host;
  if (host.empty()) return none(answer, Reason::no_developer_site);
  const HeldFile* file = file_of({Kind::app_ads_txt, host}, answer);
  if (file != nullptr || answer.reason == Reason::not_fetched) return file;
  const std::string_view root = root_of(host);
  return root == host ? nullptr : file_of({Kind::app_ads_txt, std::string{root}}, answer);
}

const HeldApp* Judge::listing_of(const Question& question, Answer& answer) const {
  const std::string_view bundle = id_of(question.bundle);
  if (question.store_url.empty()) {
    const HeldApp* listing = listing_of_bundle(bundle);
    return listing != nullptr ? listing : none(answer, Reason::no_store_url);
  }
  const std::string store = host_of(question.store_url);
  const auto covers = [&store](const std::string& trusted) { return is_within(store, trusted); };
  if (std::ranges::none_of(policy_.app_stores, covers)) {
    return none(answer, Reason::store_not_trusted);
  }
  answer.source = {Kind::app_listing, listing_name_of(question.store_url)};
  const HeldApp* listing = reader_.app(answer.source.name);
  if (listing == nullptr || !listing->has_copy) {
    if (const HeldApp* under_other_url = reader_.app_by_id(root_of(store), bundle))
      listing = under_other_url;
  }
  if (listing == nullptr) {
    if (want_) want_(answer.source, trim(question.store_url));
    return none(answer, Reason::not_fetched);
  }
  answer.outcome = listing->outcome;
  if (!listing->has_copy) return none(answer, Reason::no_listing);
  const bool agrees =
      bundle.empty() || bundle == listing->app.bundle_id || bundle == listing->app.store_id;
  return agrees ? listing : none(answer, Reason::bundle_mismatch);
}

// Two stores may give one id to the apps of different developers.
const HeldApp* Judge::listing_of_bundle(std::string_view bundle) const {
  const HeldApp* found = nullptr;
  for (const std::string& store : policy_.app_stores) {
    const HeldApp* listing = reader_.app_by_id(root_of(store), bundle);
    if (listing == nullptr || !listing->has_copy) continue;
    if (found && found->app.developer_host != listing->app.developer_host) return nullptr;
    found = listing;
  }
  return found;
}

std::vector<std::string> Judge::domains_of(std::string_view system, std::string_view account,
                                           Listed as) const {
  const std::string name = Accounts::name_of(host_of(system), account);
  const HashedName seller{name};
  std::vector<std::string> domains;
  reader_.for_each_ads_txt([&](const HeldFile& file) {
    if (!file.value.has_copy) return;
    const Listed listed = reader_.find(file, seller);
    if (!(listed.direct && as.direct) && !(listed.reseller && as.reseller)) return;
    const std::string host{file.name()};
    const auto add_if_it_applies = [&](const std::string& domain) {
      Answer answer;
      if (file_of_site(domain, answer) && answer.source.name == host) domains.push_back(domain);
    };
    add_if_it_applies(host);
    if (root_of(host) == host) add_if_it_applies("www." + host);
  });
  std::ranges::sort(domains);
  return domains;
}

}  // namespace crosstalk::adstxt
