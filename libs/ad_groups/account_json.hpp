#pragma once

#include <string>
#include <string_view>

#include "ad_groups/bank.hpp"

// An account, as the /budget routes take and give it.
namespace crosstalk::ad_groups {

// The group's terms with the members of `body`, which need not give what is already set. Throws
// Invalid.
Terms terms_in(std::string_view body, GroupId id, const Group* existing);

std::string account_json(const Group& group, const Bank& bank);
std::string poll_json(const Group& group, const Bank& bank);

}  // namespace crosstalk::ad_groups
