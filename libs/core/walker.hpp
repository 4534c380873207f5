#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/money.hpp"
#include "core/time.hpp"

namespace crosstalk {

// Takes values apart into a flat row of leaves, or fills them from one. So each type lists its
// members once, for writing and for reading, in the namespace of the format:
//
//   void members(auto& io, Point& v) { io(v.x, v.y); }
//
// A format has `reads`, and a `leaf(T&)` for scalars and for whatever else it takes whole. Money
// and times become integers. A count goes before a vector, and a flag before an optional. If it
// does not read, no value is changed.
template <typename Format>
class Walker : public Format {
 public:
  using Format::Format;

  void operator()(auto&... values) { (walk(values), ...); }

 private:
  void walk(Money& value) {
    std::int64_t nanos = value.nanos();
    this->leaf(nanos);
    if constexpr (Format::reads) value = Money::from_nanos(nanos);
  }

  void walk(Duration& value) {
    std::int64_t count = value.count();
    this->leaf(count);
    if constexpr (Format::reads) value = Duration{count};
  }

  template <typename Clock>
  void walk(std::chrono::time_point<Clock, Duration>& value) {
    Duration since = value.time_since_epoch();
    walk(since);
    if constexpr (Format::reads) value = std::chrono::time_point<Clock, Duration>{since};
  }

  template <typename T>
  void walk(std::optional<T>& value) {
    bool is_set = value.has_value();
    this->leaf(is_set);
    if (is_set) walk(value ? *value : value.emplace());
  }

  // It grows by one at a time, so a damaged count costs no more memory than the input can fill.
  template <typename T>
  void walk(std::vector<T>& values) {
    std::size_t count = values.size();
    this->leaf(count);
    for (std::size_t index = 0; index < count; ++index) {
      walk(Format::reads ? values.emplace_back() : values[index]);
    }
  }

  template <typename T, std::size_t size>
  void walk(std::array<T, size>& values) {
    for (T& value : values) walk(value);
  }

  template <typename T>
  void walk(T& value) {
    if constexpr (requires { this->leaf(value); }) {
      this->leaf(value);
    } else {
      members(*this, value);
    }
  }
};

// For a leaf that is read as 64 bits. Says whether `value` can hold the number.
template <typename Integer>
constexpr bool narrow_into(Integer& value, std::int64_t number) {
  value = static_cast<Integer>(number);
  return static_cast<std::int64_t>(value) == number;
}

}  // namespace crosstalk
