#pragma once

#include <string_view>

namespace crosstalk::budget_link {

// The whole of a message by which a manager says that its bidders are counting wins. A controller
// that reads Elasticsearch has no other way to know that the index lacks them. It goes
// to every controller, since any may be followed next. It gets no answer.
inline constexpr std::string_view win_notice = "winning";

}  // namespace crosstalk::budget_link
