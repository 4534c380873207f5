#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

// Subcommands are plain data, from which come the parser, the help and the shell's completion.
namespace crosstalk::ctl {

enum class Exit {
  ok = 0,
  failed = 1,
  usage = 2,        // A mistake on the command line or in the settings.
  unreachable = 3,  // The manager or MySQL gave no answer.
  denied = 4,       // The password is missing or wrong.
  attention = 5,    // The question was answered, and the answer is that something is amiss.
};

// Ends the program with this message and status. Any other exception gives Exit::failed.
class Stop : public std::runtime_error {
 public:
  Stop(Exit status, const std::string& message) : std::runtime_error{message}, status_{status} {}
  Exit status() const { return status_; }

 private:
  Exit status_;
};

struct Option {
  enum Kind { value, file, list, flag };

  std::string name;  // "--daily", or "ID" for a positional one.
  std::string help;
  Kind kind = value;
  bool required = false;
  std::vector<std::string> choices;  // In lower case, and accepted in any.
};

// What was typed, by option name. Options that were not given are absent.
using Given = std::map<std::string, std::vector<std::string>, std::less<>>;

class Context;

struct Command {
  std::string name;  // "status", or "campaigns export" after a command named "campaigns".
  std::string summary;
  std::vector<Option> options;
  std::function<Exit(Context&)> run;  // Empty for a name that only groups others.
};

using Commands = std::vector<Command>;

}  // namespace crosstalk::ctl
