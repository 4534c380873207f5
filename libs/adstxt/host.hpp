#pragma once

#include <string>
#include <string_view>

namespace crosstalk::adstxt {

// An RFC 1123 name of two or more labels, the last not all digits, with no final dot.
bool is_domain(std::string_view name);

// The host of a URL or of a bare name: in lower case and punycode, without port or final dot.
// Empty if there is none, or if it is an IP address or a single label.
std::string host_of(std::string_view url_or_host);

// The public suffix plus one label, as the end of `host`, which comes from host_of(). The list's
// private section counts. Empty for a bare suffix.
std::string_view root_of(const std::string& host);

// Whether `host` is `domain` or lies below it.
bool is_within(std::string_view host, std::string_view domain);

// Where a developer's app-ads.txt is sought first: the root and at most one more label, without
// a leading "www." or "m.". Empty if the URL has no root.
std::string developer_host_of(std::string_view developer_url);

// What the many URLs of one app's listing have in common: "apps.apple.com/app/id123". For a store
// whose URLs are not known here, the host, path and query. Empty without a host.
std::string listing_name_of(std::string_view store_url);

}  // namespace crosstalk::adstxt
