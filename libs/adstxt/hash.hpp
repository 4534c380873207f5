#pragma once

#include <cstdint>
#include <string_view>

namespace crosstalk::adstxt {

// Seeded anew in each process, so that a stranger's file cannot make a table slow by design.
// Debian's Abseil hashes a std::string_view with a fixed seed.
std::uint64_t hash_of(std::string_view text);

struct TextHash {
  std::size_t operator()(std::string_view text) const { return hash_of(text); }
};

}  // namespace crosstalk::adstxt
