#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "simulation/dice.hpp"
#include "simulation/platform/scheduler.hpp"

// The daemons' own object files are linked against this folder in place of the libraries that hold
// clocks, threads, sockets, Kafka and MySQL. Those have no argument to carry a simulation in, so
// each part of the platform is found through a Current.
namespace crosstalk::sim {

template <typename Part>
class Current {
 public:
  static Part& get() { return static_cast<Part&>(*current_); }

 private:
  friend Part;
  Current() { current_ = this; }
  Current(const Current&) = delete;

  static inline Current* current_ = nullptr;
};

// A promise of the product was broken.
class Violation : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// How often each thing worth testing has happened.
using Reach = std::map<std::string_view, std::int64_t>;

// Time, chance and the trace of one run.
class Platform : public Current<Platform>, public Scheduler {
 public:
  Platform(std::uint64_t seed, bool keeps_trace) : dice{seed}, keeps_trace{keeps_trace} {}

  WallTime true_wall() const { return start + now(); }
  // Begins a line of the trace with the time and the current machine.
  std::string& begin_line();

  simulation::Dice dice;
  WallTime start;
  const bool keeps_trace;
  std::string trace;
  Reach reach;
};

inline Platform& platform() { return Platform::get(); }
inline Instant now() { return platform().now(); }

inline bool chance(double share) { return platform().dice.share() < share; }
inline std::int64_t between(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(platform().dice.bits() % (most - least + 1));
}
inline Duration between(Duration least, Duration most) {
  return Duration{between(least.count(), most.count())};
}
// As likely to be within the first tenth of `most` as within the first hundredth.
inline Duration spread(Duration least, Duration most) {
  const auto real = [](Duration time) { return static_cast<double>(time.count()); };
  return Duration{std::llround(platform().dice.log_uniform(real(least), real(most)))};
}
auto& any_of(auto& choices) { return choices[between(0, std::ssize(choices) - 1)]; }

template <typename... Args>
void trace(fmt::format_string<Args...> format, Args&&... arguments) {
  if (!platform().keeps_trace) return;
  platform().begin_line() += fmt::vformat(format, fmt::make_format_args(arguments...)) + '\n';
}

// `what` is a literal.
inline void reached(std::string_view what) { ++platform().reach[what]; }

}  // namespace crosstalk::sim
