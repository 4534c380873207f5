#include "elastic/index.hpp"

#include <fmt/format.h>

namespace crosstalk::elastic {
namespace {

constexpr Duration earlier_days_life = 2min;
constexpr Duration clock_skew_max = 5min;
constexpr int pages_max = 1'000;

std::string search(http_client::Client& server, const std::string& index, std::string_view query) {
  // Left to itself, the server answers for a missing index or shard as for one without wins.
  const std::string target =
      fmt::format("/{}/_search?allow_no_indices=false&allow_partial_search_results=false",
                  http_client::escape(index));
  http_client::Response response = server.post(target, query);
  check_status(response.status, response.body);
  return std::move(response.body);
}

template <typename Work>
auto naming(const http_client::Client& server, const std::string& index, Work work) {
  try {
    return work();
  } catch (const Unknown& failure) {
    throw Unknown{fmt::format("{} at {}: {}", index, server.url(), failure.what())};
  } catch (const http_client::Error& failure) {
    throw Unknown{failure.what()};
  }
}

}  // namespace

Index::Index(Settings settings)
    : settings_{std::move(settings)},
      wins_server_{settings_.wins_server},
      roll_up_server_{settings_.roll_up_server} {}

Sums Index::wins(WallTime from, WallTime until) {
  if (from >= until) return {};
  return sum({wins_server_, settings_.wins_index, of_wins_}, settings_.daily_query, from, until);
}

Sums Index::earlier_days(WallTime midnight) {
  if (settings_.roll_up_index.empty()) return wins({}, midnight);
  const auto before = [this](WallTime time) {
    return sum({roll_up_server_, settings_.roll_up_index, of_roll_ups_}, settings_.total_query, {},
               time);
  };
  // Each is a floor. Old wins may have been deleted, roll-ups may have stopped, and just after
  // midnight they lack yesterday's last minutes.
  const WallTime yesterday = midnight - 24h;
  Sums most = wins({}, midnight);
  most = greater_of(std::move(most), before(midnight));
  return greater_of(std::move(most), before(yesterday) + wins(yesterday, midnight));
}

std::optional<WallTime> Index::last_log(WallTime now) {
  return naming(wins_server_, settings_.wins_index, [&] {
    const std::string query = fill(settings_.last_log_query, {.until = now + clock_skew_max});
    return read_last_log(search(wins_server_, settings_.wins_index, query));
  });
}

Reading Index::read(WallTime now) {
  const budget::Periods periods = budget::Periods::at(now, settings_.zone);
  if (earlier_days_read_at_ < std::max(periods.day, now - earlier_days_life)) {
    earlier_days_ = earlier_days(periods.day);
    earlier_days_read_at_ = now;
  }
  Sums day = wins(periods.day, periods.hour);
  Sums hour = wins(periods.hour, now + clock_skew_max);
  day = std::move(day) + hour;
  return {periods, earlier_days_ + day, day, std::move(hour)};
}

Sums Index::sum(const Search& where, const std::string& query, WallTime from, WallTime until) {
  return naming(where.server, where.index, [&] {
    Pages pages{where.precedent};
    std::optional<std::string> next = fill(query, {from, until, settings_.price_max});
    for (int page = 0; next; ++page) {
      if (page == pages_max) throw Unknown{fmt::format("there are over {} pages", pages_max)};
      next = pages.add(*next, search(where.server, where.index, *next));
    }
    return pages.sums();
  });
}

}  // namespace crosstalk::elastic
