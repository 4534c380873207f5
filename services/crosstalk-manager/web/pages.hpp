#pragma once

#include "daemon/daemon.hpp"

namespace crosstalk::manager {

// The console's files, which hold no data and so are open to all, and signing in and out.
void add_console_pages(Host& host);

}  // namespace crosstalk::manager
