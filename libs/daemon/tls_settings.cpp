#include "daemon/tls_settings.hpp"

#include "core/address.hpp"
#include "daemon/config.hpp"

namespace crosstalk {

TlsSettings TlsSettings::read(Config& config) {
  TlsSettings tls{.certificate_file = config.text("tls.certificate_file", "$TLS_CERTIFICATE_FILE"),
                  .key_file = config.text("tls.key_file", "$TLS_KEY_FILE"),
                  .ca_file = config.text("tls.ca_file", "$TLS_CA_FILE"),
                  .server_name = config.text("tls.server_name", "$TLS_SERVER_NAME")};
  if (tls.certificate_file.empty() && !tls.key_file.empty()) {
    config.reject("tls.certificate_file", "is missing, but tls.key_file is set. Give both.");
  }
  if (tls.key_file.empty()) tls.key_file = tls.certificate_file;
  if (!tls.server_name.empty() && !Address::parse(tls.server_name + ":1")) {
    config.reject("tls.server_name", "is \"" + tls.server_name + "\", but must be a host name.");
  }
  tls.between_daemons = config.flag("tls.between_daemons", !tls.certificate_file.empty());
  return tls;
}

}  // namespace crosstalk
