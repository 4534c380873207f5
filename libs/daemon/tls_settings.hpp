#pragma once

#include <string>

namespace crosstalk {

class Config;

// TLS on the HTTP ports: how a daemon serves it, and how our own programs call one.
struct TlsSettings {
  std::string certificate_file;  // Empty: plain HTTP.
  std::string key_file;
  std::string ca_file;
  std::string server_name;
  bool between_daemons = false;  // Whether the daemons behind the manager serve it.

  static TlsSettings read(Config& config);
};

}  // namespace crosstalk
