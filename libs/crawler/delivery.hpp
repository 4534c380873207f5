#pragma once

#include <cstddef>
#include <map>
#include <stop_token>
#include <string>

#include "crawler/store.hpp"
#include "directory/directory.hpp"

namespace crosstalk::crawler {

// What one pass writes to the stores.
struct Harvest {
  struct Origin {
    adstxt::Source source;
    bool is_listed = false;  // Then `source` is only where the search for its file begins.
  };

  WallTime started_at;
  std::map<std::string, Origin> hosts;  // By the name that their rows get.
};

struct Delivered {
  std::size_t domains = 0;
  std::size_t records = 0;
  std::size_t refused = 0;  // Domains that the store would not take.
  std::string first_refusal;
};

// Writes the harvest to one store, and adds to `delivered` as it goes. It blocks, and throws if the
// store fails. Called again, even after a crash, it writes no domain twice.
void deliver(const Harvest& harvest, const StoreSpec& spec, adstxt::Directory& directory,
             Delivered& delivered, const std::stop_token& stop);

}  // namespace crosstalk::crawler
