// The only file that includes CLI11, which is slow to compile.
#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/text.hpp"

namespace crosstalk::ctl {
namespace {

constexpr const char* footer = R"(The password comes from the settings or the variable PASSWORD.
Exit status: 0 done, 1 failed, 2 wrong usage or settings, 3 no answer, 4 password refused,
5 answered, and something needs attention.)";

void add(CLI::App& app, const Option& option, Given& given) {
  if (option.kind == Option::flag) {
    app.add_flag_callback(option.name, [&] { given[option.name]; }, option.help);
    return;
  }
  const auto keep = [&](const CLI::results_t& values) {
    // An unset shell variable must not widen a command from one thing to all.
    if (std::ranges::any_of(values, [](const auto& value) { return trim(value).empty(); })) {
      throw CLI::ValidationError{option.name, "is empty"};
    }
    given[option.name] = values;
    return true;
  };
  CLI::Option* added = app.add_option(option.name, keep, option.help)->required(option.required);
  added->type_name(option.kind == Option::file ? "FILE" : "TEXT");
  if (option.kind == Option::list) added->expected(1, -1)->allow_extra_args();
  if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
}

}  // namespace

const std::vector<Option>& common_options() {
  static const std::vector<Option> options{
      {"--url", "The manager. Default: $API_URL, else the port in the settings"},
      {"--config", "The daemons' settings. Default: config.json, else variables", Option::file},
      {"--ca-file", "The authority that signed an https URL's certificate", Option::file},
      {"--timeout", "Seconds to wait for an answer. Default: 60"},
      {"--json", "Print JSON, for scripts", Option::flag},
  };
  return options;
}

CommandLine CommandLine::parse(int argc, char** argv, const Commands& commands) {
  CommandLine line;
  CLI::App root{"Shows and steers Crosstalk's campaigns, budgets and bidders.", "crosstalkctl"};
  root.set_version_flag("--version", "crosstalkctl " CROSSTALK_VERSION);
  root.footer(footer)->require_subcommand(0, 1)->fallthrough();
  for (const Option& option : common_options()) add(root, option, line.given);

  std::map<std::string, CLI::App*> apps;
  for (const Command& command : commands) {
    const std::size_t space = command.name.rfind(' ');
    CLI::App* parent = space == std::string::npos ? &root : apps.at(command.name.substr(0, space));
    CLI::App* app = parent->add_subcommand(command.name.substr(space + 1), command.summary);
    app->require_subcommand(command.run ? 0 : 1, 1);
    for (const Option& option : command.options) add(*app, option, line.given);
    apps[command.name] = app;
  }
  try {
    root.parse(argc, argv);
  } catch (const CLI::ParseError& outcome) {
    return {.status = root.exit(outcome) == 0 ? Exit::ok : Exit::usage};
  }
  for (const Command& command : commands) {
    if (apps.at(command.name)->parsed()) line.command = &command;  // The innermost comes last.
  }
  if (line.command == nullptr) {
    std::cerr << root.help();
    line.status = Exit::usage;
  }
  return line;
}

}  // namespace crosstalk::ctl
