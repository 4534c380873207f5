#include "mysql/login.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "core/text.hpp"
#include "daemon/config.hpp"

namespace crosstalk::mysql {
namespace {

using Options = std::map<std::string, std::string>;  // By name, in lower case.
using enum Tls::Mode;

// A value that is not understood must not end as a weaker mode. None is quoted, since a lost "&"
// puts the password into it.
std::optional<bool> flag_in(Options& options, const std::string& name) {
  const std::string value = lower_case(trim(options[lower_case(name)]));
  if (value.empty()) return std::nullopt;
  if (value == "true" || value == "yes") return true;
  if (value == "false" || value == "no") return false;
  throw std::invalid_argument{"must have true or false for " + name};
}

Tls::Mode mode_named(std::string name) {
  static const std::map<std::string, Tls::Mode> modes{{"disabled", disabled},
                                                      {"preferred", preferred},
                                                      {"required", required},
                                                      {"verify_ca", verified},
                                                      {"verify_identity", verified},
                                                      // MariaDB's driver.
                                                      {"disable", disabled},
                                                      {"trust", required},
                                                      {"verify_full", verified}};
  std::ranges::replace(name, '-', '_');
  if (const auto found = modes.find(name); found != modes.end()) return found->second;
  throw std::invalid_argument{
      "must have DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY for sslMode"};
}

Tls::Mode mode_in(Options& options, bool is_for_mariadb) {
  const std::string name = lower_case(trim(options["sslmode"]));
  if (!name.empty()) return mode_named(name);
  const std::optional<bool> uses = flag_in(options, "useSSL");
  const bool needs = flag_in(options, "requireSSL") == true;
  const bool verifies =
      flag_in(options, "verifyServerCertificate") == true || !options["serversslcert"].empty();
  if (uses == false && (needs || verifies)) {
    throw std::invalid_argument{"has useSSL=false, and also asks for TLS. Give sslMode instead"};
  }
  if (uses == false) return disabled;
  if (verifies) return verified;
  if (uses && is_for_mariadb) {
    return flag_in(options, "trustServerCertificate") == true ? required : verified;
  }
  return needs ? required : preferred;
}

Tls tls_in(Options& options, bool is_for_mariadb) {
  Tls tls{mode_in(options, is_for_mariadb), options["serversslcert"], options["sslcert"],
          options["sslkey"]};
  const bool has_java_store =
      !options["trustcertificatekeystoreurl"].empty() || !options["truststore"].empty();
  if (tls.mode == verified && tls.ca_file.empty() && has_java_store) {
    throw std::invalid_argument{
        "names a Java key store, which cannot be read. Export its authority with `keytool "
        "-exportcert -rfc`, and add serverSslCert=FILE"};
  }
  if (tls.mode != verified && !tls.ca_file.empty()) {
    throw std::invalid_argument{
        "has serverSslCert, which its sslMode would not check. Use sslMode=VERIFY_IDENTITY"};
  }
  return tls;
}

}  // namespace

std::optional<Login> Login::parse(std::string_view jdbc_url, std::string* mistake) try {
  if (!jdbc_url.starts_with("jdbc:mysql://") && !jdbc_url.starts_with("jdbc:mariadb://")) return {};
  const std::string_view rest = jdbc_url.substr(jdbc_url.find("//") + 2);
  const std::size_t slash = rest.find('/');
  const std::size_t mark = rest.find('?');
  if (mark == std::string_view::npos || slash >= mark - 1) return {};
  const auto server = Address::parse(rest.substr(0, slash), 3306);

  Options options;
  for (const std::string_view option : split(rest.substr(mark + 1), '&')) {
    const std::size_t equals = option.find('=');
    options[lower_case(trim(option.substr(0, equals)))] = decode_url(option.substr(equals + 1));
  }
  if (!server || options["user"].empty()) return {};

  return Login{.server = *server,
               .database = decode_url(rest.substr(slash + 1, mark - slash - 1)),
               .user = options["user"],
               .password = options["password"],
               .tls = tls_in(options, jdbc_url.starts_with("jdbc:mariadb:"))};
} catch (const std::invalid_argument& refusal) {
  if (mistake != nullptr) *mistake = refusal.what();
  return {};
}

Login Login::read(Config& config) {
  const std::string form = "jdbc:mysql://host[:port]/database?user=U&password=P";
  const std::string url = config.required("mysql.login", "$JDBC", "the database, as " + form);
  std::string mistake = "must have the form " + form;
  const auto login = parse(trim(url), &mistake);
  if (!url.empty() && !login) config.reject("mysql.login", mistake);
  return login.value_or(Login{});
}

}  // namespace crosstalk::mysql
