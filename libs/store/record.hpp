#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// The store's file: a header, then checksummed records. Each record holds the whole state of its
// key, so the last one wins, and writing one twice does no harm.
namespace crosstalk::store {

enum class Kind : std::uint32_t {
  removal,
  value,     // The body is the operation as it arrived.
  counter,   // The body is the count, in decimal.
  presence,  // A value under a bidder's name.
  control,   // A value under the manager's keys or the pool's.
  lease,
};

struct Record {
  Kind kind = Kind::removal;
  std::string_view key;
  std::string_view body;
  WallTime expires;

  bool operator==(const Record&) const = default;
};

inline constexpr std::string_view file_header = "zerospike-store 1\n";

std::size_t encoded_size(const Record& record);
// `out` has room for encoded_size(record) bytes.
void encode(const Record& record, char* out);
std::string encode(const Record& record);
// Checks nothing, so only for what encode() wrote.
Record decode(const char* encoded);

// Visits the records up to the first that is torn or damaged, and returns the size of that sound
// part: 0 if even the header is torn. Throws if the file is another program's or a newer store's.
std::size_t read_records(const std::string& name, std::string_view file,
                         const std::function<void(const Record&)>& visit);

}  // namespace crosstalk::store
