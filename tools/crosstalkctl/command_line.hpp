#pragma once

#include "command.hpp"

namespace crosstalk::ctl {

// Those of every subcommand, before or after its name.
const std::vector<Option>& common_options();

struct CommandLine {
  const Command* command = nullptr;  // Null after help, the version or a mistake was printed.
  Given given;
  Exit status = Exit::ok;

  static CommandLine parse(int argc, char** argv, const Commands& commands);
};

}  // namespace crosstalk::ctl
