#pragma once

#include <string>
#include <vector>

#include "adstxt/file.hpp"
#include "adstxt/source.hpp"

namespace crosstalk::crawl {

// Another source that a visit makes worth fetching.
struct Pointer {
  enum class Role { subdomain, partner, developer, system };

  Role role = Role::subdomain;
  adstxt::Source source;
};

// The file's subdomains and partners, at most 1,000 of each.
std::vector<Pointer> pointers_in(const adstxt::File& file, const adstxt::Source& source);

// Where the search for a listed host's file of that kind begins.
adstxt::Source first_source(adstxt::Kind kind, const std::string& host);

}  // namespace crosstalk::crawl
