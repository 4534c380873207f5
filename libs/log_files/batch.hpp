#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "log_files/compressor.hpp"

namespace crosstalk::log_files {

// The lines that wait for the next flush, by file.
class Batch {
 public:
  struct Target {
    std::string name;
    WallTime period_end;
    Codec codec = Codec::none;

    bool operator==(const Target&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Target& target) {
      return Hash::combine(std::move(hash), target.name, epoch_ms(target.period_end));
    }
  };
  struct Pile {
    std::vector<std::string> members;  // Compressed, each with whole lines.
    std::string lines;                 // Not yet.
  };
  using Piles = absl::flat_hash_map<Target, Pile>;

  // No member holds more text than `file_size_max`, if that is above 0, unless it is one line.
  Batch(Compressor& compressor, std::size_t file_size_max);

  void add(const Target& target, std::string_view line);
  bool empty() const { return piles_.empty(); }
  bool full() const;
  // Compresses what is left.
  const Piles& sealed();
  void clear();

 private:
  void seal(Codec codec, Pile& pile);

  Compressor& compressor_;
  std::size_t member_size_max_;
  Piles piles_;
  std::size_t size_ = 0;
};

}  // namespace crosstalk::log_files
