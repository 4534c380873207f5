#include "crawl/pointers.hpp"

#include <algorithm>
#include <span>

#include "adstxt/declarations.hpp"
#include "adstxt/host.hpp"

namespace crosstalk::crawl {

std::vector<Pointer> pointers_in(const adstxt::File& file, const adstxt::Source& source) {
  constexpr std::size_t count_max = 1000;
  std::vector<Pointer> pointers;
  const auto add = [&](Pointer::Role role, std::span<const std::string> hosts) {
    for (const std::string& host : hosts.first(std::min(hosts.size(), count_max))) {
      if (!adstxt::root_of(host).empty()) pointers.push_back({role, {adstxt::Kind::ads_txt, host}});
    }
  };
  const auto declared = adstxt::Declarations::of(file, source);
  add(Pointer::Role::subdomain, declared.subdomains);
  add(Pointer::Role::partner, declared.partners);
  return pointers;
}

adstxt::Source first_source(adstxt::Kind kind, const std::string& host) {
  if (kind == adstxt::Kind::app_ads_txt) return {kind, adstxt::developer_host_of(host)};
  return {kind, std::string{adstxt::root_of(host)}};
}

}  // namespace crosstalk::crawl
