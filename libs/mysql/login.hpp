#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/address.hpp"

namespace crosstalk {
class Config;
}

namespace crosstalk::mysql {

struct Tls {
  // Connector/J's sslMode. Both of its verifying modes are `verified`.
  enum class Mode { disabled, preferred, required, verified };

  Mode mode = Mode::preferred;
  std::string ca_file;  // Trusted in place of the system's authorities.
  std::string certificate_file;
  std::string key_file;
};

struct Login {
  Address server;
  std::string database;
  std::string user;
  std::string password;
  Tls tls;

  // jdbc:mysql://host[:port]/database?user=U&password=P
  // If it gives nothing for the sake of a TLS option, `mistake` completes "The URL ...".
  static std::optional<Login> parse(std::string_view jdbc_url, std::string* mistake = nullptr);
  // From `mysql.login`, which has no default but $JDBC.
  static Login read(Config& config);
};

}  // namespace crosstalk::mysql
