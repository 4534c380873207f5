#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "adstxt/file.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace crosstalk::adstxt {

// Reads a record that is written as nearly all are, sixteen bytes at a time. It accepts only lines
// on which the general rules would remark nothing, and leaves all others to them.
class TidyLine {
 public:
  explicit TidyLine(std::string_view text) : start_{text.data()}, end_{start_ + text.size()} {}

  // After true, it has read up to the line's end or its comment.
  [[gnu::always_inline, gnu::flatten]] bool read(Record& record) {
    if (!read_system(record.system) || !read_comma()) return false;
    record.account = read_while(
        [](Bytes bytes) { return letters(bytes) | between(bytes, '-', ':') | (bytes == '_'); });
    if (record.account.empty() || !read_comma()) return false;
    if (!read_relationship(record.relationship)) return false;
    if (read_comma()) {
      record.certification =
          read_while([](Bytes bytes) { return letters(bytes) | between(bytes, '0', '9'); });
      skip_spaces();
    }
    return at_ == end_ || *at_ == '\n' || *at_ == '\r' || *at_ == '#';
  }

  // Moves to the next CR or LF, or to the end of the text.
  void skip_to_line_end() {
    read_while([](Bytes bytes) { return (bytes != '\n') & (bytes != '\r'); });
  }

  std::size_t size_read() const { return at_ - start_; }

 private:
  using Bytes = signed char __attribute__((vector_size(16)));
  static constexpr std::ptrdiff_t width = sizeof(Bytes);

  static Bytes between(Bytes bytes, signed char low, signed char high) {
    return (bytes >= low) & (bytes <= high);
  }
  static Bytes letters(Bytes bytes) { return between(bytes | 0x20, 'a', 'z'); }

  // A bit for each byte of a comparison's result.
  static std::uint32_t bits_of(Bytes matches) {
#ifdef __SSE2__
    return _mm_movemask_epi8(std::bit_cast<__m128i>(matches));
#else
    std::uint32_t bits = 0;
    for (int at = 0; at < width; ++at) bits |= (matches[at] & 1U) << at;
    return bits;
#endif
  }

  // Past the end of the text come line ends.
  template <typename Block>
  Block load(std::ptrdiff_t offset = 0) const {
    Block block;
    const std::ptrdiff_t left = end_ - at_ - offset;
    if (left >= static_cast<std::ptrdiff_t>(sizeof block)) [[likely]] {
      std::memcpy(&block, at_ + offset, sizeof block);
      return block;
    }
    char padded[sizeof block];
    std::memset(padded, '\n', sizeof padded);
    if (left > 0) std::memcpy(padded, at_ + offset, left);
    return std::bit_cast<Block>(padded);
  }

  // Two blocks hold most fields, so the loop's end is easy to predict.
  std::string_view read_while(const auto& fits) {
    const char* start = at_;
    for (int count = 2 * width; count == 2 * width; at_ += count) {
      count = std::countr_one(bits_of(fits(load<Bytes>())) | bits_of(fits(load<Bytes>(width)))
                                                                 << width);
    }
    return {start, at_};
  }

  // A name in lower case of up to 32 bytes, which ends in a letter.
  bool read_system(std::string_view& system) {
    const Bytes first = load<Bytes>();
    const Bytes second = load<Bytes>(width);
    const auto bits = [&](signed char low, signed char high) -> std::uint64_t {
      return bits_of(between(first, low, high)) | bits_of(between(second, low, high)) << width;
    };
    const std::uint64_t small_letters = bits('a', 'z');
    const std::uint64_t marks = bits('-', '.');
    const int size = std::countr_one(small_letters | bits('0', '9') | marks);
    const std::uint64_t whole = (std::uint64_t{1} << size) - 1;
    const std::uint64_t dots = bits('.', '.') & whole;
    const std::uint64_t label_edges = 1 | dots << 1 | dots >> 1;
    system = {at_, at_ + size};
    at_ += size;
    return dots != 0 && (marks & label_edges) == 0 && (small_letters >> (size - 1) & 1) != 0;
  }

  bool read_relationship(Relationship& relationship) {
    using namespace std::string_view_literals;
    constexpr auto word = [](const char(&letters)[9]) {
      std::uint64_t bytes = 0;
      for (int at = 8; at-- > 0;) bytes = bytes << 8 | static_cast<unsigned char>(letters[at]);
      return bytes;
    };
    const std::uint64_t lowered = load<std::uint64_t>() | word("        ");
    const bool direct = lowered << 16 == word("direct  ") << 16;
    const bool reseller = lowered == word("reseller");
    // By arithmetic, since no branch on the word could be predicted.
    relationship = static_cast<Relationship>(reseller);
    at_ += direct * std::ssize("direct"sv) + reseller * std::ssize("reseller"sv);
    return direct != reseller;
  }

  bool read_comma() {
    skip_spaces();
    if (at_ == end_ || *at_ != ',') return false;
    ++at_;
    skip_spaces();
    return true;
  }

  void skip_spaces() {
    while (at_ != end_ && *at_ == ' ') ++at_;
  }

  const char* start_;
  const char* end_;
  const char* at_ = start_;
};

}  // namespace crosstalk::adstxt
