#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "adstxt/declarations.hpp"
#include "adstxt/file.hpp"

// Views of the bytes that a file comes to, which are the same in memory and on disk.
namespace crosstalk::adstxt {

static_assert(std::endian::native == std::endian::little);

using AccountNumber = std::uint32_t;

// An account's number and, in the lowest bit, whether it is a reseller.
using RecordCode = std::uint32_t;

constexpr RecordCode code_of(AccountNumber account, Relationship relationship) {
  return account << 1 | (relationship == Relationship::reseller ? 1 : 0);
}
constexpr AccountNumber account_in(RecordCode code) { return code >> 1; }
constexpr Relationship relationship_in(RecordCode code) {
  return code % 2 == 0 ? Relationship::direct : Relationship::reseller;
}

// How one file lists one account.
struct Listed {
  bool direct = false;
  bool reseller = false;

  // From "direct", "reseller", or "" for both. Neither for any other word.
  static Listed as(std::string_view word) {
    return {word.empty() || word == "direct", word.empty() || word == "reseller"};
  }

  explicit operator bool() const { return direct || reseller; }
  bool operator==(const Listed&) const = default;
};

// Sorted codes, each in as many bits as the largest needs, then their count and that width.
class PackedRecords {
 public:
  static std::string pack(std::span<const RecordCode> sorted);
  static bool is_whole(std::string_view bytes);

  explicit PackedRecords(std::string_view bytes) : bits_{bytes.data()} {
    std::memcpy(&shape_, bytes.data() + bytes.size() - sizeof shape_, sizeof shape_);
  }

  std::size_t size() const { return shape_.count; }
  RecordCode operator[](std::size_t place) const {
    // Near the end this reads into the shape, which is why that comes last.
    std::uint64_t word = 0;
    std::memcpy(&word, bits_ + place * shape_.width / 8, sizeof word);
    return word >> place * shape_.width % 8 & ((std::uint64_t{1} << shape_.width) - 1);
  }
  Listed find(AccountNumber account) const;

 private:
  struct Shape {
    std::uint32_t count;
    std::uint32_t width;

    std::size_t bytes() const { return (std::size_t{count} * width + 7) / 8 + sizeof(Shape); }
  };

  const char* bits_;
  Shape shape_;
};

// Sorted lines, each a letter for the variable and then its value.
class PackedDeclarations {
 public:
  static std::string pack(const Declarations& declarations);

  explicit PackedDeclarations(std::string_view lines) : lines_{lines} {}

  bool empty() const { return lines_.empty(); }
  bool has_subdomain(std::string_view host) const;
  bool has_partner(std::string_view host) const;
  // Each is empty if there is none.
  std::string_view owner() const;
  // The country's manager, else the global one.
  std::string_view manager_in(std::string_view country) const;

 private:
  // The lines from the first one that starts with `start`. Empty if none does.
  std::string_view from(std::string_view start) const;

  std::string_view lines_;
};

}  // namespace crosstalk::adstxt
