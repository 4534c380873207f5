#include "mysql/login.hpp"

#include <map>

#include "core/text.hpp"
#include "daemon/config.hpp"

namespace crosstalk::mysql {

std::optional<Login> Login::parse(std::string_view jdbc_url) {
  if (!jdbc_url.starts_with("jdbc:mysql://") && !jdbc_url.starts_with("jdbc:mariadb://")) return {};
  const std::string_view rest = jdbc_url.substr(jdbc_url.find("//") + 2);
  const std::size_t slash = rest.find('/');
  const std::size_t mark = rest.find('?');
  if (mark == std::string_view::npos || slash >= mark - 1) return {};
  const auto server = Address::parse(rest.substr(0, slash), 3306);

  std::map<std::string, std::string> options;
  for (const std::string_view option : split(rest.substr(mark + 1), '&')) {
    const std::size_t equals = option.find('=');
    options[lower_case(option.substr(0, equals))] = decode_url(option.substr(equals + 1));
  }
  if (!server || options["user"].empty()) return {};

  const std::string ssl_mode = lower_case(options["sslmode"]);
  const bool verify =
      ssl_mode.starts_with("verify") || lower_case(options["verifyservercertificate"]) == "true";
  return Login{.server = *server,
               .database = decode_url(rest.substr(slash + 1, mark - slash - 1)),
               .user = options["user"],
               .password = options["password"],
               .require_tls =
                   verify || ssl_mode == "required" || lower_case(options["requiressl"]) == "true",
               .verify_tls = verify};
}

Login Login::read(Config& config) {
  const std::string form = "jdbc:mysql://host[:port]/database?user=U&password=P";
  const std::string url = config.required("mysql.login", "$JDBC", "the database, as " + form);
  const auto login = parse(trim(url));
  if (!url.empty() && !login) config.reject("mysql.login", "must have the form " + form);
  return login.value_or(Login{});
}

}  // namespace crosstalk::mysql
