#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "reports/query.hpp"
#include "wins/batch.hpp"

namespace crosstalk::reports {

constexpr std::size_t rows_max = 400'000;
[[noreturn]] void refuse_as_too_long();

struct Figures {
  Money spend;
  std::int64_t wins = 0;
  std::int64_t pixels = 0;
  std::int64_t clicks = 0;
  std::int64_t bids = 0;

  Figures& operator+=(const Figures& other);
  bool operator==(const Figures&) const = default;
};

// What the campaign manager's tables say of a campaign today.
struct Listing {
  std::string advertiser;
  std::string name;
};
using Directory = absl::flat_hash_map<std::string, Listing>;

// Sums rows of the ledger into those that a query asks for.
class Report {
 public:
  Report(Query query, Directory directory);

  // `key.hour` is the start of the report's period. Members that the query does not group by must
  // be blank, except that advertisers need the campaign. Throws a Refusal past rows_max.
  void add(wins::LineKey key, const Figures& figures);

  // `is_current` says that the controller held no spend that the ledger lacked.
  std::string json(bool is_current) const;
  std::string csv() const;

 private:
  struct Cell;
  using Key = std::pair<std::string, wins::LineKey>;  // The advertiser comes first.

  const Listing& listing_of(const std::string& campaign) const;
  // In order, and without those in which everything has cancelled out.
  std::vector<const std::pair<const Key, Figures>*> sorted_rows() const;
  void add_labels(const Key& key, std::vector<Cell>& cells) const;
  static void add_figures(const Figures& figures, std::vector<Cell>& cells);
  static void write_json(const std::vector<Cell>& cells, std::string& text);

  Query query_;
  Directory directory_;
  absl::flat_hash_map<Key, Figures> rows_;
  Figures total_;
};

// By number where both are numbers, so that 9 comes before 10.
std::strong_ordering compare_ids(std::string_view a, std::string_view b);

}  // namespace crosstalk::reports
