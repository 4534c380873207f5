#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wins/batch.hpp"

namespace crosstalk::wins {

struct CreativePrice {
  std::string campaign;
  std::string creative;
  AdType type = AdType::banner;
  Money highest;  // Per impression.
};

// Every creative that has ever been configured, because wins outlast a deletion.
class Prices {
 public:
  // Whether that was news.
  bool set(const CreativePrice& price);

  // Of the creatives with this id. A bidder can file a banner's win as a video's of the same id.
  std::optional<Money> highest(std::string_view campaign, std::string_view creative) const;
  // How many creatives of the campaign have this id.
  std::size_t count(std::string_view campaign, std::string_view creative) const;
  // `unknown` unless exactly one has.
  AdType type_of(std::string_view campaign, std::string_view creative) const;
  bool knows(const std::string& campaign) const { return campaigns_.contains(campaign); }

  std::vector<CreativePrice> all() const;

 private:
  struct Entry {
    std::string creative;
    AdType type;
    Money highest;
  };
  std::span<const Entry> entries_of(std::string_view campaign, std::string_view creative) const;

  absl::flat_hash_map<std::string, std::vector<Entry>> campaigns_;  // Sorted by creative.
};

}  // namespace crosstalk::wins
