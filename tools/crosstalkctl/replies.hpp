#pragma once

#include <string>
#include <vector>

#include "context.hpp"

// What several subcommands make of the manager's replies.
namespace crosstalk::ctl {

inline const Option campaign_option{"ID", "The campaign", Option::value, true};
inline const Option adtype_option{"--adtype",
                                  "Which, if a banner and a video share the id",
                                  Option::value,
                                  false,
                                  {"banner", "video"}};

// The command, with the members for whichever of ID, --creative, CREATIVE and --adtype were given.
Json request_about(const Context& context, const std::string& type);

// Without the envelope, which says nothing once a command has succeeded.
Json results_of(Json reply);

// Its `message` as a line, if it has one.
std::string remark_of(const Json& reply);

// The member's text, or `absent` if it is null or missing.
std::string text_or(const Json& object, const std::string& member, const std::string& absent);

bool is_above_zero(const Json& object, const std::string& member);

// Lines on what is expected beyond the billed spend, after an empty one. None if spend is unknown.
std::string forecast_of(const Json& reply);

// How many changes one entry of GetStatus# has still to confirm.
std::size_t unconfirmed(const Json& bidder);

// The problems that a daemon's /status lists.
std::vector<std::string> problems_in(const std::string& health);

}  // namespace crosstalk::ctl
