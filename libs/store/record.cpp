#include "store/record.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace crosstalk::store {
namespace {

struct Prefix {
  std::uint32_t checksum;  // Of all that follows it, to the end of the body.
  Kind kind;
  std::uint32_t key_size;
  std::uint32_t body_size;
  std::int64_t expires_ms;
};
static_assert(sizeof(Prefix) == 24 && std::endian::native == std::endian::little);

Prefix prefix_of(const char* encoded) {
  Prefix prefix{};
  std::memcpy(&prefix, encoded, sizeof prefix);
  return prefix;
}

std::uint32_t checksum_of(std::string_view encoded) {
  encoded.remove_prefix(sizeof(Prefix::checksum));
  return static_cast<std::uint32_t>(XXH3_64bits(encoded.data(), encoded.size()));
}

bool starts_with_sound_record(std::string_view bytes) {
  if (bytes.size() < sizeof(Prefix)) return false;
  const Prefix prefix = prefix_of(&bytes.front());
  const std::size_t size = sizeof prefix + prefix.key_size + prefix.body_size;
  return size <= bytes.size() && prefix.checksum == checksum_of(bytes.substr(0, size));
}

}  // namespace

std::size_t encoded_size(const Record& record) {
  return sizeof(Prefix) + record.key.size() + record.body.size();
}

void encode(const Record& record, char* out) {
  Prefix prefix{.kind = record.kind,
                .key_size = static_cast<std::uint32_t>(record.key.size()),
                .body_size = static_cast<std::uint32_t>(record.body.size()),
                .expires_ms = epoch_ms(record.expires)};
  std::memcpy(out, &prefix, sizeof prefix);
  char* body = std::copy(record.key.begin(), record.key.end(), out + sizeof prefix);
  std::copy(record.body.begin(), record.body.end(), body);
  prefix.checksum = checksum_of({out, encoded_size(record)});
  std::memcpy(out, &prefix.checksum, sizeof prefix.checksum);
}

std::string encode(const Record& record) {
  std::string encoded(encoded_size(record), '\0');
  encode(record, encoded.data());
  return encoded;
}

Record decode(const char* encoded) {
  const Prefix prefix = prefix_of(encoded);
  const char* key = encoded + sizeof prefix;
  return {.kind = prefix.kind,
          .key = {key, prefix.key_size},
          .body = {key + prefix.key_size, prefix.body_size},
          .expires = from_epoch_ms(prefix.expires_ms)};
}

std::size_t read_records(const std::string& name, std::string_view file,
                         const std::function<void(const Record&)>& visit) {
  if (!file.starts_with(file_header)) {
    if (file_header.starts_with(file)) return 0;
    if (file.starts_with(file_header.substr(0, file_header.find(' ')))) {
      throw std::runtime_error{name + " was written by a newer zerospike-store. Run that version."};
    }
    throw std::runtime_error{name + " is another program's file. Give store.file a new name."};
  }
  std::size_t sound = file_header.size();
  while (starts_with_sound_record(file.substr(sound))) {
    const Record record = decode(file.data() + sound);
    visit(record);
    sound += encoded_size(record);
  }
  return sound;
}

}  // namespace crosstalk::store
