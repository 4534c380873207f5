#pragma once

#include <set>

#include "campaign_file/sheet.hpp"
#include "campaign_file/yaml.hpp"

namespace crosstalk::campaign_file {

struct Listed {
  Item item;
  std::set<std::string, std::less<>> nulls;  // The columns that are written out as null.
  std::size_t line = 0;
};

// By a section's key, then by id.
using Listing = std::map<std::string_view, std::map<std::int64_t, Listed>>;

// The file's rows, in the types of the sheets' columns. Throws Mistakes.
Listing read_listing(const Node& file, const Sheets& sheets);

// Throws them, unless there are none.
void throw_mistakes(std::vector<std::string> mistakes);

}  // namespace crosstalk::campaign_file
