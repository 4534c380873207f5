#pragma once

#include <string_view>

namespace crosstalk::http_client {

// Whether an IP address is one of the open Internet: not of this machine, a private network, a
// cloud's metadata service or any other special range. False for what is no address.
bool is_public_address(std::string_view address);

}  // namespace crosstalk::http_client
