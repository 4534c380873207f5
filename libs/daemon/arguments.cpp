#include "daemon/arguments.hpp"

#include <CLI/CLI.hpp>

namespace crosstalk {

Arguments Arguments::parse(int argc, char** argv, const std::string& name,
                           const std::string& summary, const std::vector<Option>& options) {
  Arguments arguments;
  CLI::App app{summary, name};
  app.add_option("config", arguments.config_file,
                 "JSON settings. Default: config.json if it exists, else variables alone");
  app.add_flag("--check", arguments.check, "List every mistake in the settings, and exit");
  app.add_flag("--defaults")
      ->description("List each setting that is read, with its default, and exit");
  for (const Option& option : options) {
    std::visit([&](auto* value) { app.add_option(option.flags, *value, option.help); },
               option.value);
  }
  app.set_version_flag("--version", name + " " CROSSTALK_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& outcome) {
    arguments.exit_status = app.exit(outcome) == 0 ? 0 : 2;
  }
  return arguments;
}

}  // namespace crosstalk
