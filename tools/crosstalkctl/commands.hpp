#pragma once

#include "command.hpp"

namespace crosstalk::ctl {

// Every subcommand, in the order of the help.
const Commands& all_commands();

// One for each file of subcommands.
Commands status_commands();
Commands file_commands();
Commands money_commands();
Commands simulate_commands();
Commands report_commands();
Commands entry_commands();
Commands count_commands();
Commands bidder_commands();
Commands adstxt_commands();
Commands seller_commands();
Commands crawl_commands();
Commands moving_commands();
Commands doctor_commands();
Commands health_commands();
Commands completion_commands();

}  // namespace crosstalk::ctl
