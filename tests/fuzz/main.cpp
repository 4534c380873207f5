// libFuzzer's entry points, compiled once for each CROSSTALK_TARGET.

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <ctime>

#include "stretch.hpp"
#include "target.hpp"

namespace {

// Short inputs find faults fastest. A fifth of the time goes to stretched ones, which show a parser
// whose work grows faster than its input. CPU time is measured, so a busy machine finds nothing.
constexpr std::size_t short_size_max = 2048;
constexpr std::clock_t time_max = 4 * CLOCKS_PER_SEC;
std::clock_t time_on_stretched = 0;

}  // namespace

// libFuzzer has no limit on CPU time. This turns `ulimit -t` into its signal for an orderly end.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t size_max);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t size_max, unsigned seed) {
  char* const text = reinterpret_cast<char*>(data);
  if (size > 1 && size <= short_size_max && seed % 64 == 0 &&
      time_on_stretched < std::clock() / 5) {
    return crosstalk::fuzz::stretched({text, size}, size_max, seed).copy(text, size_max);
  }
  size_max = std::min(size_max, short_size_max);
  return LLVMFuzzerMutate(data, std::min(size, size_max), size_max);
}

// -1 keeps an input out of the corpus.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace crosstalk::fuzz;
  static const Target target = CROSSTALK_TARGET();
  const std::string_view input{reinterpret_cast<const char*>(data), size};
  if (size <= short_size_max) return run(target, input) ? 0 : -1;

  const std::clock_t start = std::clock();
  run(target, input);
  const std::clock_t time = std::clock() - start;
  time_on_stretched += time;
  require(time <= time_max, "time grows no faster than the input");
  return -1;
}
