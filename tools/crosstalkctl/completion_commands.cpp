// `completion`: a script for the shell, made from the subcommands themselves.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command_line.hpp"
#include "commands.hpp"
#include "context.hpp"

namespace crosstalk::ctl {
namespace {

// An empty reply leaves file names to the shell.
constexpr const char* script = R"(_crosstalkctl() {{
  local named='' word words='' files=''
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  for word in "${{COMP_WORDS[@]:1:$((COMP_CWORD - 1))}}"; do
    case "$named/$word" in
      {names}) named=$named/$word ;;
    esac
  done
  case "$named $previous" in
{cases}  esac
  [[ -n $files && $current != -* ]] && words=''
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _crosstalkctl crosstalkctl
)";

// "campaigns export" as "/campaigns/export".
std::string path_of(const Command& command) {
  std::string path = command.name.empty() ? "" : '/' + command.name;
  std::ranges::replace(path, ' ', '/');
  return path;
}

// The branches of a `case` on the subcommand and the word before the cursor.
std::string cases_of(const Command& command) {
  const std::string path = path_of(command);
  std::vector<std::string> words{"--help"};
  for (const Command& other : all_commands()) {
    const std::string inner = path_of(other);
    if (inner.substr(0, inner.rfind('/')) == path) words.push_back(inner.substr(path.size() + 1));
  }
  std::vector<Option> options = command.options;
  options.insert(options.end(), common_options().begin(), common_options().end());
  std::string cases;
  bool takes_file = false;
  for (const Option& option : options) {
    if (!option.name.starts_with('-')) {
      words.insert(words.end(), option.choices.begin(), option.choices.end());
      takes_file |= option.kind == Option::file;
      continue;
    }
    words.push_back(option.name);
    if (option.kind == Option::flag) continue;
    cases += fmt::format("    '{} {}') words='{}' ;;\n", path, option.name,
                         fmt::join(option.choices, " "));
  }
  return cases + fmt::format("    '{} '*) words='{}'{} ;;\n", path, fmt::join(words, " "),
                             takes_file ? " files=yes" : "");
}

Exit completion(Context& context) {
  std::vector<std::string> names;
  std::string cases = cases_of({});
  for (const Command& command : all_commands()) {
    names.push_back(path_of(command));
    cases += cases_of(command);
  }
  if (context.text("SHELL") == "zsh") fmt::print("autoload -U +X bashcompinit && bashcompinit\n");
  fmt::print(fmt::runtime(script), fmt::arg("names", fmt::format("{}", fmt::join(names, " | "))),
             fmt::arg("cases", cases));
  return Exit::ok;
}

}  // namespace

Commands completion_commands() {
  return {{"completion",
           "Print completion for a shell: source <(crosstalkctl completion bash)",
           {{"SHELL", "The shell", Option::value, true, {"bash", "zsh"}}},
           completion}};
}

}  // namespace crosstalk::ctl
