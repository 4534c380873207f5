#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace crosstalk {

// An option of one daemon's own.
struct Option {
  std::string flags;  // As in "-d,--log-dir".
  std::string help;
  std::variant<std::string*, std::vector<std::string>*> value;
};

struct Arguments {
  std::string config_file;  // Empty if none was named.
  bool check = false;
  // Set after --help, --version or a mistake, each of which has been printed.
  std::optional<int> exit_status;

  static Arguments parse(int argc, char** argv, const std::string& name, const std::string& summary,
                         const std::vector<Option>& options = {});
};

}  // namespace crosstalk
