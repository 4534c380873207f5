#pragma once

#include <optional>
#include <string>

namespace crosstalk {

struct Arguments {
  std::string config_file;  // Empty if none was named.
  bool check = false;
  // Set after --help, --version or a mistake, each of which has been printed.
  std::optional<int> exit_status;

  static Arguments parse(int argc, char** argv, const std::string& name,
                         const std::string& summary);
};

}  // namespace crosstalk
