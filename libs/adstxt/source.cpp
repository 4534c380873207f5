#include "adstxt/source.hpp"

#include <array>

namespace crosstalk::adstxt {

std::string_view name_of(Kind kind) {
  constexpr std::array names{"ads.txt", "app-ads.txt", "sellers.json", "app"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Outcome outcome) {
  constexpr std::array names{
      "pending",        "fetched",    "not_modified",       "not_found",
      "needs_login",    "http_error", "wrong_content_type", "unusable",
      "too_large",      "cut_off",    "dns_failure",        "connection_failure",
      "tls_failure",    "timeout",    "bad_redirect",       "address_refused",
      "robots_disallow"};
  static_assert(names.size() == outcome_count);
  return names.at(static_cast<std::size_t>(outcome));
}

}  // namespace crosstalk::adstxt
