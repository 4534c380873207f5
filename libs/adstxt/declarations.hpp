#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adstxt/file.hpp"
#include "adstxt/source.hpp"

namespace crosstalk::adstxt {

struct Manager {
  std::string country;  // Two capitals. Empty for the global one.
  std::string domain;   // Empty if two entries cancel out.

  bool operator==(const Manager&) const = default;
};

// A variable that has no effect.
struct Ignored {
  Variable variable;
  std::string_view why;
};

// What a file's variables come to.
struct Declarations {
  std::vector<std::string> subdomains;  // Sorted. Each may have an ads.txt of its own.
  std::vector<std::string> partners;    // Sorted. Fetch their ads.txt, and not their pointers.
  std::string owner;                    // Empty: the root of the file's own host.
  std::vector<Manager> managers;        // Sorted by country.

  // Without a name in `source`, subdomains are not checked against the root.
  static Declarations of(const File& file, const Source& source,
                         std::vector<Ignored>* ignored = nullptr);

  bool operator==(const Declarations&) const = default;
};

}  // namespace crosstalk::adstxt
