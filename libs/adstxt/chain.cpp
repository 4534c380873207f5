#include "adstxt/chain.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "adstxt/host.hpp"

namespace crosstalk::adstxt {
namespace {

Result passed_if(bool holds) { return holds ? Result::passed : Result::failed; }

// The worst result of any node stands for the chain.
void note(Check& check, std::size_t node, Result result) {
  if (result <= check.result) return;
  check = {result, node};
}

std::string root_domain(std::string_view name) { return std::string{root_of(host_of(name))}; }

std::string owner_of(const HeldFile& file) {
  const std::string_view declared = declarations_of(file).owner();
  return declared.empty() ? root_domain(file.name()) : std::string{declared};
}

// Whether a seller is of the type that its place in the chain needs, and is who it should be.
Result fits(const std::optional<Seller>& seller, SellerType type, Result identity) {
  if (!seller) return Result::cannot_tell;
  if (seller->type == SellerType::unknown) return std::max(Result::cannot_tell, identity);
  return std::max(passed_if(seller->type == type || seller->type == SellerType::both), identity);
}

class Checker {
 public:
  Checker(const Question& question, const Files& files, const Index::Reader& reader,
          const Want& want)
      : question_{question}, chain_{*question.chain}, files_{files}, reader_{reader}, want_{want} {}

  ChainChecks run() && {
    checks_.complete = chain_.complete;
    checks_.form.result = passed_if(chain_.has_required_members && !chain_.nodes.empty());
    if (chain_.nodes.empty()) return checks_;
    checks_.last_node = checks_.nodes_listed = checks_.sellers_known = checks_.first_seller =
        checks_.later_sellers = checks_.relationships = {Result::passed};
    for (std::size_t at = 0; at < chain_.nodes.size(); ++at) check_node(at);
    return checks_;
  }

 private:
  void check_node(std::size_t at) {
    const ChainNode& node = chain_.nodes[at];
    const std::string system = host_of(node.system);
    note(checks_.form, at, passed_if(is_domain(node.system) && !node.account.empty()));
    if (at + 1 == chain_.nodes.size()) note(checks_.last_node, at, is_sender(system, node.account));
    const Listed listed = find_in_files(at, system, node.account);
    const std::optional<Seller> seller = find_seller(at, system, node.account);
    const std::string_view domain = seller && !seller->confidential ? seller->domain : "";
    if (at == 0) {
      const Result first = fits(seller, SellerType::publisher, is_owner(domain));
      note(checks_.first_seller, at, chain_.complete ? first : Result::cannot_tell);
    } else {
      const std::string previous = root_domain(chain_.nodes[at - 1].system);
      const Result same = domain.empty() ? Result::cannot_tell : passed_if(domain == previous);
      note(checks_.later_sellers, at, fits(seller, SellerType::intermediary, same));
    }
    note(checks_.relationships, at, agree(listed, seller ? seller->type : SellerType::unknown));
    checks_.managed |= !domain.empty() && domain == manager();
  }

  Result is_sender(std::string_view system, std::string_view account) const {
    const auto same = [](std::string_view asked, bool equal) {
      return asked.empty() ? Result::cannot_tell : passed_if(equal);
    };
    return std::max(same(question_.system, host_of(question_.system) == system),
                    same(question_.account, question_.account == account));
  }

  Listed find_in_files(std::size_t at, std::string_view system, std::string_view account) {
    const std::string name = Accounts::name_of(system, account);
    Listed listed;
    for (const HeldFile* file : {files_.own, files_.partner}) {
      if (file != nullptr && !listed) listed = reader_.find(*file, {name});
    }
    const bool has_all = files_.own && (files_.partner || !files_.names_partner);
    if (!listed) note(checks_.nodes_listed, at, has_all ? Result::failed : Result::cannot_tell);
    return listed;
  }

  std::optional<Seller> find_seller(std::size_t at, const std::string& system,
                                    std::string_view account) {
    const HeldSellers* held = reader_.sellers(system);
    if (held == nullptr && want_ && !root_of(system).empty()) {
      want_({Kind::sellers_json, system}, {});
    }
    const bool has_list = held != nullptr && held->has_copy;
    const auto seller = has_list ? held->sellers->find(account) : std::nullopt;
    if (!seller) note(checks_.sellers_known, at, has_list ? Result::failed : Result::cannot_tell);
    return seller;
  }

  // A partner's share of the inventory is sold from the partner's accounts.
  Result is_owner(std::string_view domain) const {
    if (domain.empty() || files_.own == nullptr) return Result::cannot_tell;
    if (domain == owner_of(*files_.own)) return Result::passed;
    if (files_.partner != nullptr) return passed_if(domain == owner_of(*files_.partner));
    return files_.names_partner ? Result::cannot_tell : Result::failed;
  }

  static Result agree(Listed listed, SellerType type) {
    if (!listed || type == SellerType::unknown) return Result::cannot_tell;
    const bool clashes = (type == SellerType::intermediary && !listed.reseller) ||
                         (type == SellerType::publisher && !listed.direct);
    return clashes ? Result::warning : Result::passed;
  }

  std::string_view manager() const {
    if (files_.own == nullptr) return {};
    std::string country{question_.country};
    absl::AsciiStrToUpper(&country);
    return declarations_of(*files_.own).manager_in(country);
  }

  const Question& question_;
  const Chain& chain_;
  const Files& files_;
  const Index::Reader& reader_;
  const Want& want_;
  ChainChecks checks_;
};

}  // namespace

ChainChecks check_chain(const Question& question, const Files& files, const Index::Reader& reader,
                        const Want& want) {
  return Checker{question, files, reader, want}.run();
}

}  // namespace crosstalk::adstxt
