#include "ad_groups/shares.hpp"

#include <algorithm>

namespace crosstalk::ad_groups {
namespace {

// What a gate holds when it dies stays closed until it would have expired. So down to this many
// insertions a tenth is kept back,
constexpr std::int64_t last_insertions = 256;
// and no gate holds over a tenth, or else this many, of which half are the largest batch.
constexpr std::int64_t ample_insertions = 20'000;

}  // namespace

bool share_out(Money pool, Money reserve, std::span<Holding* const> holdings) {
  if (holdings.empty()) return false;
  const std::int64_t all = std::max(pool, Money{}).nanos() / reserve.nanos();
  const bool is_landing = all <= last_insertions;
  const std::int64_t offered = is_landing ? all : std::max(last_insertions, all - all / 10);
  const auto share_of = [&](const Holding* holding) {
    const std::int64_t rest = holding == holdings.front() ? offered % std::ssize(holdings) : 0;
    const std::int64_t most = std::max(ample_insertions, all / 10);
    const std::int64_t share = std::min(offered / std::ssize(holdings) + rest, most);
    return Money::from_nanos(share * reserve.nanos());
  };
  // Each rise costs a commit, so while there is plenty, a holding first runs down by half.
  const auto is_short = [&](const Holding* holding) {
    const std::int64_t kept = (holding->limit - holding->used).nanos();
    return (is_landing ? kept : 2 * kept) < share_of(holding).nanos();
  };

  Money free = pool;
  for (const Holding* holding : holdings) free = free - holding->unused();
  if (free >= Money{} && std::ranges::none_of(holdings, is_short)) return false;

  bool rose = false;
  for (Holding* holding : holdings) {
    const Money wanted = holding->used + share_of(holding);
    const Money rise = std::min(wanted - holding->ceiling, free);
    if (rise > Money{}) {
      holding->ceiling += rise;
      free = free - rise;
      rose = true;
    }
    holding->limit = std::min(wanted, holding->ceiling);
  }
  return rose;
}

}  // namespace crosstalk::ad_groups
