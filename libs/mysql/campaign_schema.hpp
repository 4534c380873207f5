#pragma once

#include "mysql/connection.hpp"

namespace crosstalk::mysql {

// Creates those of the campaign manager's tables that are missing.
void create_campaign_tables(Connection& connection);

// Whether the database holds no `campaigns`, and no other program's tables either.
bool awaits_campaign_tables(Connection& connection);

}  // namespace crosstalk::mysql
