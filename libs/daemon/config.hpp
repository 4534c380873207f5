#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "daemon/variables.hpp"

namespace crosstalk {

// Settings by dotted key, such as "app.port". Reading never throws: a mistake joins a list and
// the reader gets a harmless value, so that one run reports them all. Numbers and flags may be in
// quotes. Values and text fallbacks may use $NAME.
class Config {
 public:
  // `file` only names the source in messages. Throws if `json` is not a JSON object.
  Config(std::string file, std::string_view json, Environment environment);
  ~Config();

  std::string text(std::string_view key, std::string_view fallback = "");
  // `meaning` completes "It is ...".
  std::string required(std::string_view key, std::string_view fallback, std::string_view meaning);
  // Empty only if it is left out: a variable that is unset must not lift a limit on money.
  std::string limit(std::string_view key);
  std::int64_t integer(std::string_view key, std::int64_t fallback, std::int64_t least,
                       std::int64_t most);
  Duration milliseconds(std::string_view key, Duration fallback, Duration least, Duration most);
  std::uint16_t port(std::string_view key, std::string_view fallback);
  bool flag(std::string_view key, bool fallback);
  // The place of the value among `choices`, in any letter case. The first is the fallback.
  std::size_t choice(std::string_view key, const std::vector<std::string_view>& choices);
  // An array, or text with commas.
  std::vector<std::string> list(std::string_view key, std::string_view fallback = "");
  // An object's members as text. Their names may hold dots.
  std::map<std::string, std::string> properties(std::string_view key);
  // The names of an object's members, whatever they hold.
  std::vector<std::string> names(std::string_view key);

  // Adds "<file>: <key> <complaint>" to the list. Never quote a secret in it.
  void reject(std::string_view key, std::string_view complaint);
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  const nlohmann::json* find(std::string_view key);
  std::string scalar(std::string_view key, const nlohmann::json& value);
  std::int64_t whole_number(std::string_view key, std::string_view fallback, std::int64_t least,
                            std::int64_t most);

  std::string file_;
  std::unique_ptr<nlohmann::json> root_;
  Environment environment_;
  std::vector<std::string> problems_;
};

}  // namespace crosstalk
