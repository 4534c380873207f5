#pragma once

#include "daemon/tls_settings.hpp"
#include "http_client/client.hpp"

// Completes the settings of a client of our own daemons: the scheme of each URL that has none, and
// what the certificate is held to.
namespace crosstalk {

http_client::Settings for_manager(const TlsSettings& tls, http_client::Settings client);
// For any of the other six.
http_client::Settings for_daemon(const TlsSettings& tls, http_client::Settings client);

}  // namespace crosstalk
