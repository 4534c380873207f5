#include "context.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pwd.h>
#include <unistd.h>

#include "budget_link/client.hpp"
#include "core/text.hpp"
#include "daemon/common_settings.hpp"
#include "daemon/config_file.hpp"
#include "daemon/file.hpp"
#include "daemon_client/daemon_client.hpp"
#include "mysql/connection.hpp"

namespace crosstalk::ctl {
namespace {

constexpr std::int64_t timeout_s_max = 86'400;

std::string user_name() {
  const passwd* account = getpwuid(geteuid());
  return account == nullptr ? std::to_string(geteuid()) : account->pw_name;
}

}  // namespace

std::string read_input(const std::string& path) {
  return read_file(path == "-" ? "/dev/stdin" : path);
}

std::string caller() { return user_name() + '@' + read_environment().at("HOSTNAME"); }

std::string body_of(http_client::Response response, const std::string& url) {
  if (response.status == 200) return std::move(response.body);
  if (response.status == 401 || response.status == 403) {
    throw Stop{Exit::denied, url +
                                 " refused the password. Set PASSWORD, or name the daemons' "
                                 "settings with --config."};
  }
  const std::string message = text_of(api::parse(response.body).value_or(nullptr), "message");
  throw Stop{Exit::failed, fmt::format("{} answered with the status {}{}{}", url, response.status,
                                       message.empty() ? "" : ": ", message)};
}

Context::Context(Given given) : given_{std::move(given)} {}
Context::~Context() = default;

std::vector<std::string> Context::list(std::string_view option) const {
  const auto found = given_.find(option);
  return found == given_.end() ? std::vector<std::string>{} : found->second;
}

std::string Context::text(std::string_view option) const {
  const std::vector<std::string> values = list(option);
  return values.empty() ? "" : values.back();
}

Duration Context::timeout() const {
  if (!has("--timeout")) return default_timeout_;
  const std::int64_t seconds = parse_number(trim(text("--timeout"))).value_or(0);
  if (seconds < 1 || seconds > timeout_s_max) {
    throw Stop{Exit::usage, fmt::format("--timeout takes seconds, from 1 to {}.", timeout_s_max)};
  }
  return std::chrono::seconds{seconds};
}

Config& Context::config() {
  try {
    // A Config cannot be moved, which make_unique would need.
    if (!config_) config_.reset(new Config{open_config(text("--config"))});
  } catch (const std::runtime_error& failure) {
    throw Stop{Exit::usage, failure.what()};
  }
  return *config_;
}

void Context::check_config() {
  const std::vector<std::string>& problems = config().problems();
  if (!problems.empty()) throw Stop{Exit::usage, fmt::format("{}", fmt::join(problems, "\n"))};
}

std::string Context::region() {
  std::string name = read_region(config());
  check_config();
  return name;
}

mysql::Connection& Context::database() {
  if (!database_) {
    mysql::Login login = mysql::Login::read(config());
    check_config();
    database_ = std::make_unique<mysql::Connection>(std::move(login), timeout());
  }
  return *database_;
}

http_client::Client& Context::manager() {
  if (manager_) return *manager_;
  std::string url = has("--url") ? text("--url") : config().text("api_url", "$API_URL");
  if (url.empty() && !has("--url")) {
    url = Address{reachable_host(read_listen_address(config(), "listen", "$LISTEN")),
                  config().port("app.port", "$CONTROL")}
              .text();
    check_config();
  }
  if (url.ends_with("/api")) url.resize(url.rfind('/'));
  try {
    manager_ = std::make_unique<http_client::Client>(for_manager(
        TlsSettings::read(config()), {.url = url,
                                      .finds_leader = true,
                                      .timeout = timeout(),
                                      .ca_file = text("--ca-file"),
                                      .password = config().text("password", "$PASSWORD")}));
  } catch (const std::invalid_argument& mistake) {
    throw Stop{Exit::usage, mistake.what()};
  }
  return *manager_;
}

std::string Context::get(std::string_view target) {
  return body_of(manager().get(target), manager().url());
}

std::string Context::post(std::string_view target, std::string_view json) {
  return body_of(manager().post(target, json), manager().url());
}

Json Context::ask(Json request) {
  request["username"] = user_name();
  auto reply = api::parse(post("/api", api::dump(request)));
  if (!reply || !reply->contains("error")) {
    throw Stop{Exit::failed, manager().url() + " does not answer as crosstalk-manager does."};
  }
  return *std::move(reply);
}

Json Context::call(const Json& request) {
  Json reply = ask(request);
  if (reply.at("error") != false) throw Stop{Exit::failed, text_of(reply, "message")};
  return reply;
}

Json Context::tell_controller(std::string_view target, std::string_view json) {
  const std::string url = budget_link::read_http_address(config());
  check_config();
  http_client::Client controller{for_daemon(TlsSettings::read(config()),
                                            {.url = url,
                                             .finds_leader = true,
                                             .timeout = timeout(),
                                             .ca_file = text("--ca-file"),
                                             .password = config().text("password", "$PASSWORD")})};
  return api::parse(body_of(controller.post(target, json), controller.url())).value_or(nullptr);
}

void Context::print(const Json& json, std::string_view for_people) const {
  if (has("--json")) return fmt::print("{}\n", api::dump(json));
  fmt::print("{}", for_people);
}

std::string reachable_host(const std::string& listen) {
  if (listen == "0.0.0.0") return "127.0.0.1";
  return listen == "::" ? "::1" : listen;
}

}  // namespace crosstalk::ctl
