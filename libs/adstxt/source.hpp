#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// What the crawler fetches, and how a fetch went. The enumerations are stored: add at the end.
namespace crosstalk::adstxt {

enum class Kind : std::uint8_t { ads_txt, app_ads_txt, sellers_json, app_listing };

// "ads.txt", "app-ads.txt", "sellers.json" or "app".
std::string_view name_of(Kind kind);

struct Source {
  Kind kind = Kind::ads_txt;
  // A host from host_of(), or listing_name_of() an app's store URL.
  std::string name;

  auto operator<=>(const Source&) const = default;
};

enum class Outcome : std::uint8_t {
  pending,  // Not tried yet.
  fetched,
  not_modified,
  not_found,    // 404 or 410.
  needs_login,  // 401.
  http_error,
  wrong_content_type,
  unusable,
  too_large,
  cut_off,
  dns_failure,
  connection_failure,
  tls_failure,
  timeout,
  bad_redirect,
  address_refused,
  robots_disallow,
};

inline constexpr std::size_t outcome_count = static_cast<std::size_t>(Outcome::robots_disallow) + 1;

// As spelt above.
std::string_view name_of(Outcome outcome);

struct Fetch {
  // The last attempt.
  Outcome outcome = Outcome::pending;
  std::string detail;  // For people: "HTTP 503".
  WallTime tried_at;
  std::uint32_t failures = 0;  // In a row.
  WallTime expires_at;         // When the next attempt is due.

  // The copy that is held. Until the first fetch of an app, `url` is the listing to fetch.
  std::string url;          // After redirects.
  bool downgraded = false;  // A redirect led from HTTPS to HTTP.
  WallTime confirmed_at;    // Its last 2xx or 304, from which its age counts.
  std::string etag;
  std::string last_modified;
  std::uint64_t checksum = 0;

  bool operator==(const Fetch&) const = default;
};

// What an app's listing in a store says.
struct App {
  std::string developer_host;  // From developer_host_of(). Empty if the listing names none.
  std::string bundle_id;
  std::string store_id;

  bool operator==(const App&) const = default;
};

// How a lookup asks for a source that was never fetched. `url` is the store URL of an app, and
// else empty. It is called on the lookup's thread, again and again until the source is known, so
// it must return at once, and drop repeats and whatever passes its rate.
using Want = std::function<void(const Source& source, std::string_view url)>;

}  // namespace crosstalk::adstxt
