#include <cstdio>

#include "core/text.hpp"
#include "simulation/seed.hpp"

namespace {

constexpr std::string_view usage =
    R"(Usage: run_seeds SEED          replays one seed, and prints its trace
       run_seeds FIRST LAST    runs these seeds, and prints each failure and what they reached
)";

}  // namespace

int main(int argc, char** argv) {
  using namespace crosstalk;
  const auto first = argc == 2 || argc == 3 ? parse_number<std::uint32_t>(argv[1]) : std::nullopt;
  const auto last = first ? parse_number<std::uint32_t>(argv[argc - 1]) : std::nullopt;
  if (!last || *last < *first) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }

  sim::Reach reach;
  std::int64_t failures = 0;
  for (std::uint64_t seed = *first; seed <= *last; ++seed) {
    const sim::Outcome outcome = sim::run(seed, argc == 2);
    for (const auto& [what, count] : outcome.reach) reach[what] += count;
    fmt::print("{}", outcome.trace);
    if (outcome.failure.empty()) continue;
    ++failures;
    fmt::print("{}\n", sim::describe_failure(seed, outcome));
    std::fflush(stdout);
  }
  for (const auto& [what, count] : reach) fmt::print("{:>12} {}\n", count, what);
  fmt::print("{} of {} seeds failed\n", failures, *last - *first + std::uint64_t{1});
  return failures == 0 ? 0 : 1;
}
