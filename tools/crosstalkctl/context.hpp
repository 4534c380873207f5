#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "api/parse.hpp"
#include "command.hpp"
#include "daemon/config.hpp"
#include "http_client/client.hpp"

namespace crosstalk::mysql {
class Connection;
}

namespace crosstalk::ctl {

using api::Json;
using api::text_of;

// What a subcommand works with. Nothing is opened before it is asked for.
class Context {
 public:
  explicit Context(Given given);
  ~Context();

  bool has(std::string_view option) const { return given_.contains(option); }
  // Empty if it was not given.
  std::string text(std::string_view option) const;
  std::vector<std::string> list(std::string_view option) const;

  Config& config();
  // Stops with every mistake in the settings that were read so far.
  void check_config();
  std::string region();
  mysql::Connection& database();

  // The reply to one command of the API. Stops if it is an error.
  Json call(const Json& request);
  // The same, but a reply with `error` true is handed back.
  Json ask(Json request);
  // The body of another of the manager's paths. Stops unless the status is 200.
  std::string get(std::string_view target);
  std::string post(std::string_view target, std::string_view json);
  std::string header_of_last_reply(const std::string& name) { return manager().header(name); }

  // The reply to a POST to budget-controller. Stops unless the status is 200.
  Json tell_controller(std::string_view target, std::string_view json);

  // Prints `json` under --json, else `for_people`, whose users' text is already printable().
  void print(const Json& json, std::string_view for_people) const;

  Duration timeout() const;
  void set_default_timeout(Duration timeout) { default_timeout_ = timeout; }

 private:
  http_client::Client& manager();

  Duration default_timeout_ = 60s;
  Given given_;
  std::unique_ptr<Config> config_;
  std::unique_ptr<http_client::Client> manager_;
  std::unique_ptr<mysql::Connection> database_;
};

// The body of a reply whose status is 200. Stops for any other.
std::string body_of(http_client::Response response, const std::string& url);

// A file, or the standard input for "-".
std::string read_input(const std::string& path);

// "user@host", for the audit table.
std::string caller();

// Where a program on this machine reaches a daemon that listens on `listen`.
std::string reachable_host(const std::string& listen);

}  // namespace crosstalk::ctl
