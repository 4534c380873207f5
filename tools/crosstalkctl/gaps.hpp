#pragma once

#include "command.hpp"

namespace crosstalk::ctl {

// Where spend is missing from the ledger, and the operator's word to go on all the same.
Command gaps_command();

}  // namespace crosstalk::ctl
