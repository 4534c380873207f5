#include "adstxt/declarations.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "adstxt/blanks.hpp"
#include "adstxt/host.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::string_view not_a_domain = "The value is not a domain name.";

void sort_and_merge(std::vector<std::string>& names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

// Each take_ gives the reason for which the variable has no effect, or nothing.
class Reader {
 public:
  explicit Reader(const Source& source) : source_{source} {}

  std::string_view take(const Variable& variable) {
    if (variable.name == "CONTACT") return {};
    if (variable.name == "MANAGERDOMAIN") return take_manager(variable.value);
    if (variable.name == "SUBDOMAIN") return take_subdomain(host_of(variable.value));
    if (variable.name == "OWNERDOMAIN") return take_owner(host_of(variable.value));
    if (variable.name == "INVENTORYPARTNERDOMAIN") return take_partner(host_of(variable.value));
    return "The standard has no variable of this name.";
  }

  Declarations finish() && {
    sort_and_merge(result_.subdomains);
    sort_and_merge(result_.partners);
    for (auto& [country, domain] : managers_) result_.managers.push_back({country, domain});
    return std::move(result_);
  }

 private:
  std::string_view take_subdomain(std::string host) {
    if (source_.kind != Kind::ads_txt) return "SUBDOMAIN has no effect in app-ads.txt.";
    if (host.empty()) return not_a_domain;
    if (!source_.name.empty()) {
      if (root_of(source_.name) != source_.name) return "Only a root domain names subdomains.";
      if (host == source_.name || root_of(host) != source_.name) {
        return "The value is not a subdomain of this file's domain.";
      }
    }
    result_.subdomains.push_back(std::move(host));
    return {};
  }

  std::string_view take_partner(std::string host) {
    if (root_of(host).empty()) return not_a_domain;
    result_.partners.push_back(std::move(host));
    return {};
  }

  std::string_view take_owner(const std::string& host) {
    if (root_of(host).empty()) return not_a_domain;
    if (!result_.owner.empty()) return "Only the first OWNERDOMAIN counts.";
    result_.owner = root_of(host);
    return {};
  }

  std::string_view take_manager(std::string_view value) {
    const std::size_t comma = std::min(value.find(','), value.size());
    const std::string host = host_of(trim_blanks(value.substr(0, comma)));
    if (root_of(host).empty()) return not_a_domain;
    std::string country{trim_blanks(value.substr(std::min(comma + 1, value.size())))};
    absl::AsciiStrToUpper(&country);
    if (!country.empty() &&
        (country.size() != 2 || !std::ranges::all_of(country, absl::ascii_isupper))) {
      return "The country is not a code of two letters.";
    }
    std::string& domain = managers_.try_emplace(country, root_of(host)).first->second;
    if (domain == root_of(host)) return {};
    domain.clear();
    return "Two managers for the same area cancel out, so it has none.";
  }

  const Source& source_;
  Declarations result_;
  std::map<std::string, std::string> managers_;
};

}  // namespace

Declarations Declarations::of(const File& file, const Source& source,
                              std::vector<Ignored>* ignored) {
  Reader reader{source};
  for (const Variable& variable : file.variables) {
    const std::string_view why = reader.take(variable);
    if (!why.empty() && ignored != nullptr) ignored->push_back({variable, why});
  }
  return std::move(reader).finish();
}

}  // namespace crosstalk::adstxt
