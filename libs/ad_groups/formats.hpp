#pragma once

#include <string>
#include <string_view>

#include "ad_groups/bank.hpp"

// What is stored in MySQL, as JSON. Its version is that of the tables. Reading throws
// std::runtime_error for anything else.
namespace crosstalk::ad_groups {

std::string to_text(const Group& group);
std::string to_text(const Bookmarks& bookmarks);
Group group_from(std::string_view text);
Bookmarks bookmarks_from(std::string_view text);

}  // namespace crosstalk::ad_groups
