#include "store/keyspace.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <limits>
#include <memory>

namespace crosstalk::store {
namespace {

constexpr std::size_t entries_per_sweep = 50'000;

struct HashedKey {
  // Abseil seeds its hash anew in each process, which matters as outsiders choose keys.
  explicit HashedKey(std::string_view key) : text{key}, hash{absl::Hash<std::string_view>{}(key)} {}

  // By the top bits, since the tables use the bottom ones.
  std::size_t shard() const {
    return hash / (std::numeric_limits<std::size_t>::max() / Keyspace::shard_count + 1);
  }

  std::string_view text;
  std::size_t hash;
};

// The hash and the deadline are here so that growing and sweeping read no record.
struct Entry {
  Record record() const { return decode(encoded.get()); }

  std::size_t hash;
  mutable WallTime expires;
  mutable std::unique_ptr<char[]> encoded;
};

struct ByKey {
  using is_transparent = void;

  std::size_t operator()(const Entry& entry) const { return entry.hash; }
  std::size_t operator()(const HashedKey& key) const { return key.hash; }
  bool operator()(const Entry& entry, const HashedKey& key) const {
    return entry.hash == key.hash && entry.record().key == key.text;
  }
  bool operator()(const Entry& a, const Entry& b) const { return a.record().key == b.record().key; }
};

}  // namespace

struct Keyspace::Shard {
  absl::flat_hash_set<Entry, ByKey, ByKey> entries;
  WallTime nothing_expires_before = WallTime::max();
};

Keyspace::Keyspace() : shards_(shard_count) {}
Keyspace::~Keyspace() = default;

std::optional<Record> Keyspace::find(std::string_view key, WallTime now) const {
  const HashedKey hashed{key};
  const auto& entries = shards_[hashed.shard()].entries;
  const auto found = entries.find(hashed);
  if (found == entries.end() || found->expires <= now) return std::nullopt;
  return found->record();
}

std::string_view Keyspace::put(const Record& record) {
  const std::size_t size = encoded_size(record);
  auto encoded = std::make_unique_for_overwrite<char[]>(size);
  encode(record, encoded.get());

  const HashedKey key{record.key};
  Shard& shard = shards_[key.shard()];
  const Entry& entry = *shard.entries.lazy_emplace(key, [&](const auto& construct) {
    construct(Entry{key.hash, record.expires, std::move(encoded)});
    ++size_;
  });
  if (encoded) {
    encoded_bytes_ -= encoded_size(entry.record());
    entry.expires = record.expires;
    entry.encoded.swap(encoded);
  }
  encoded_bytes_ += size;
  shard.nothing_expires_before = std::min(shard.nothing_expires_before, record.expires);
  return {entry.encoded.get(), size};
}

bool Keyspace::erase(std::string_view key) {
  const HashedKey hashed{key};
  auto& entries = shards_[hashed.shard()].entries;
  const auto found = entries.find(hashed);
  if (found == entries.end()) return false;
  encoded_bytes_ -= encoded_size(found->record());
  --size_;
  entries.erase(found);
  return true;
}

void Keyspace::restore(const Record& record, WallTime now) {
  if (record.kind == Kind::removal || record.expires <= now) {
    erase(record.key);
  } else {
    put(record);
  }
}

// Unless the calls are inlined first, GCC finds that they have no effect and removes them.
[[gnu::flatten]] void Keyspace::prefetch(std::span<const std::string_view> keys) const {
  const std::vector<HashedKey> hashed(keys.begin(), keys.end());
  for (const HashedKey& key : hashed) shards_[key.shard()].entries.prefetch(key);
}

void Keyspace::sweep(WallTime now) {
  std::size_t examined = 0;
  for (std::size_t step = 0; step < shard_count && examined < entries_per_sweep; ++step) {
    Shard& shard = shards_[next_to_sweep_++ % shard_count];
    if (now < shard.nothing_expires_before) continue;
    examined += shard.entries.size();
    shard.nothing_expires_before = WallTime::max();
    size_ -= absl::erase_if(shard.entries, [&](const Entry& entry) {
      if (entry.expires <= now) {
        encoded_bytes_ -= encoded_size(entry.record());
        return true;
      }
      shard.nothing_expires_before = std::min(shard.nothing_expires_before, entry.expires);
      return false;
    });
    if (shard.entries.size() < shard.entries.capacity() / 8) shard.entries.rehash(0);
  }
}

void Keyspace::visit_shard(std::size_t shard, WallTime now, const Visit& visit) const {
  for (const Entry& entry : shards_.at(shard).entries) {
    if (entry.expires <= now) continue;
    const Record record = entry.record();
    visit(record, {entry.encoded.get(), encoded_size(record)});
  }
}

}  // namespace crosstalk::store
