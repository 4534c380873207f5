#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "store/record.hpp"

namespace crosstalk::store {

// Records by key, each until its deadline. It is split into many shards, so that growing,
// sweeping and copying it are all done in steps too short to delay a message.
class Keyspace {
 public:
  static constexpr std::size_t shard_count = 4096;

  Keyspace();
  ~Keyspace();

  // The views last until that key is changed or swept.
  std::optional<Record> find(std::string_view key, WallTime now) const;
  // Returns the record as encoded for the file.
  std::string_view put(const Record& record);
  // False if it was not there.
  bool erase(std::string_view key);
  // Applies a record read from the file.
  void restore(const Record& record, WallTime now);

  // Only a hint. Waiting for memory is most of a look-up's cost, and here those waits overlap.
  void prefetch(std::span<const std::string_view> keys) const;

  // Frees some of what has expired, going on from where the last call ended.
  void sweep(WallTime now);

  using Visit = std::function<void(const Record& record, std::string_view encoded)>;
  // A key is always in the same shard.
  void visit_shard(std::size_t shard, WallTime now, const Visit& visit) const;

  // Both include what has expired and is not yet swept.
  std::size_t size() const { return size_; }
  std::size_t encoded_bytes() const { return encoded_bytes_; }

 private:
  struct Shard;

  std::vector<Shard> shards_;
  std::size_t next_to_sweep_ = 0;
  std::size_t size_ = 0;
  std::size_t encoded_bytes_ = 0;
};

}  // namespace crosstalk::store
