#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace crosstalk::uploads {

// Walks over values in Thrift's compact protocol without building them. Throws if they are damaged.
class ThriftCursor {
 public:
  enum Type : std::uint8_t { yes = 1, no, i8, i16, i32, i64, real, binary, list, set, map, record };

  explicit ThriftCursor(std::string_view bytes)
      : at_{bytes.data()}, end_{bytes.data() + bytes.size()} {}

  const char* position() const { return at_; }

  static void require(bool holds) {
    if (!holds) [[unlikely]]
      throw std::runtime_error{"Its footer is damaged."};
  }

  std::int64_t integer() {
    const std::uint64_t zigzag = varint();
    return static_cast<std::int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
  }
  std::string_view text() { return take(varint()); }

  // Gives the number of elements, which must be records.
  std::uint64_t open_list() {
    const auto [size, type] = list_header();
    require(size == 0 || type == record);
    return size;
  }

  // Calls visit(id, type) for each field of a record. It must read or skip the value.
  template <typename Visit>
  void for_each_field(const Visit& visit) {
    std::int16_t id = 0;
    for (std::uint8_t header = byte(); header != 0; header = byte()) {
      id = static_cast<std::int16_t>(header >> 4 != 0 ? id + (header >> 4) : integer());
      visit(id, static_cast<Type>(header & 15));
    }
  }

  // Skips a field's value.
  void skip(Type type, int depth = 0) {
    if (type >= i16 && type <= i64) {
      varint();
    } else if (type == binary) {
      text();
    } else if (type != yes && type != no) {  // A field's header holds those.
      skip_other(type, depth + 1);
    }
  }

 private:
  static constexpr int depth_max = 32;

  std::uint8_t byte() {
    require(at_ != end_);
    return static_cast<std::uint8_t>(*at_++);
  }

  std::string_view take(std::uint64_t size) {
    require(size <= static_cast<std::uint64_t>(end_ - at_));
    at_ += size;
    return {at_ - size, size};
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(shift < 64);
      const std::uint64_t next = byte();
      value |= (next & 127) << shift;
      if (next < 128) return value;
    }
  }

  std::pair<std::uint64_t, Type> list_header() {
    const std::uint8_t header = byte();
    return {header >> 4 == 15 ? varint() : header >> 4, static_cast<Type>(header & 15)};
  }

  // Parquet's footers have no sets or maps.
  void skip_other(Type type, int depth) {
    require(depth < depth_max);
    if (type == record) {
      for_each_field([&](int, Type field) { skip(field, depth); });
    } else if (type == list) {
      const auto [size, element] = list_header();
      const Type stored = element == yes || element == no ? i8 : element;
      for (std::uint64_t index = 0; index < size; ++index) skip(stored, depth);
    } else {
      require(type == i8 || type == real);
      take(type == i8 ? 1 : 8);
    }
  }

  const char* at_;
  const char* end_;
};

}  // namespace crosstalk::uploads
