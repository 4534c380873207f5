#include "adstxt/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <random>

namespace crosstalk::adstxt {

std::uint64_t hash_of(std::string_view text) {
  static const std::uint64_t seed = [] {
    std::random_device device;
    return std::uniform_int_distribution<std::uint64_t>{}(device);
  }();
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace crosstalk::adstxt
