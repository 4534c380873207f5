#include "daemon_client/daemon_client.hpp"

#include <utility>

#include "core/text.hpp"

namespace crosstalk {
namespace {

http_client::Settings complete(http_client::Settings client, const TlsSettings& tls,
                               bool serves_tls) {
  const std::string given = std::exchange(client.url, {});
  for (const std::string_view url : split(given, ',')) {
    if (!client.url.empty()) client.url += ',';
    const bool lacks_scheme = !trim(url).empty() && url.find("://") == std::string_view::npos;
    if (serves_tls && lacks_scheme) client.url += "https://";
    client.url += trim(url);
  }
  if (client.ca_file.empty()) client.ca_file = tls.ca_file;
  if (!tls.server_name.empty()) client.headers.emplace_back("Host", tls.server_name);
  return client;
}

}  // namespace

http_client::Settings for_manager(const TlsSettings& tls, http_client::Settings client) {
  return complete(std::move(client), tls, !tls.certificate_file.empty());
}

http_client::Settings for_daemon(const TlsSettings& tls, http_client::Settings client) {
  return complete(std::move(client), tls, tls.between_daemons);
}

}  // namespace crosstalk
