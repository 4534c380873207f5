#include "adstxt/repeats.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstdint>

#include "adstxt/hash.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::size_t slots_per_record = 4;

// In a pass of their own, where no hash waits for a probe that was mispredicted.
[[gnu::flatten]] std::vector<std::uint64_t> hashes_of(const std::vector<Record>& records) {
  const std::uint64_t seed = hash_of({});
  std::vector<std::uint64_t> hashes;
  hashes.reserve(records.size());
  for (const Record& record : records) {
    std::uint64_t hash = seed + static_cast<std::uint64_t>(record.relationship);
    hash = XXH3_64bits_withSeed(record.system.data(), record.system.size(), hash);
    hashes.push_back(XXH3_64bits_withSeed(record.account.data(), record.account.size(), hash));
  }
  return hashes;
}

bool is_same(const Record& a, const Record& b) {
  return a.account == b.account && a.system == b.system && a.relationship == b.relationship;
}

}  // namespace

void merge_repeats(std::vector<Record>& records, std::vector<Record>* removed) {
  std::vector<std::uint64_t> hashes = hashes_of(records);
  // An open hash table of the kept records, each by its place from 1.
  std::vector<std::uint32_t> slots(std::bit_ceil(records.size() * slots_per_record));
  const std::size_t mask = slots.size() - 1;
  std::uint32_t kept = 0;
  for (std::size_t place = 0; place < records.size(); ++place) {
    const Record& record = records[place];
    const auto is_it = [&](std::size_t other) {
      return hashes[other] == hashes[place] && is_same(records[other], record);
    };
    std::size_t at = hashes[place] & mask;
    while (slots[at] != 0 && !is_it(slots[at] - 1)) at = (at + 1) & mask;
    if (slots[at] == 0) {
      records[kept] = record;
      hashes[kept] = hashes[place];
      slots[at] = ++kept;
      continue;
    }
    Record& first = records[slots[at] - 1];
    if (first.certification.empty()) first.certification = record.certification;
    if (removed != nullptr) removed->push_back(record);
  }
  records.resize(kept);
}

}  // namespace crosstalk::adstxt
