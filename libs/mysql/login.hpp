#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/address.hpp"

namespace crosstalk {
class Config;
}

namespace crosstalk::mysql {

struct Login {
  Address server;
  std::string database;
  std::string user;
  std::string password;
  bool require_tls = false;
  bool verify_tls = false;

  // jdbc:mysql://host[:port]/database?user=U&password=P
  static std::optional<Login> parse(std::string_view jdbc_url);
  // From `mysql.login`, which has no default but $JDBC.
  static Login read(Config& config);
};

}  // namespace crosstalk::mysql
