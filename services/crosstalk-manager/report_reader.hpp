#pragma once

#include "mysql/connection.hpp"
#include "reports/report.hpp"

namespace crosstalk::manager {

// From one snapshot of the ledger. It blocks, and throws reports::Refusal or mysql::Error.
reports::Report read_report(mysql::Connection& connection, const reports::Query& query);

}  // namespace crosstalk::manager
