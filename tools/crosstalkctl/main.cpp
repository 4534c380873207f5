#include <fmt/core.h>

#include <cstdio>

#include "command_line.hpp"
#include "commands.hpp"
#include "context.hpp"
#include "core/text.hpp"
#include "log/log.hpp"
#include "mysql/connection.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

Exit complain(const Context& context, Exit status, const std::string& message) {
  context.print({{"error", true}, {"message", message}}, "");
  for (const std::string_view line : split(message, '\n')) {
    fmt::print(stderr, "crosstalkctl: {}\n", printable(line));
  }
  return status;
}

Exit run(int argc, char** argv) {
  CommandLine line = CommandLine::parse(argc, argv, all_commands());
  if (line.command == nullptr) return line.status;
  // Or warnings would mix with the output.
  log::start("crosstalkctl", {.level = log::Level::warn});
  Context context{std::move(line.given)};
  try {
    const Exit status = line.command->run(context);
    if (std::fflush(stdout) != 0) throw Stop{Exit::failed, "The output could not be written."};
    return status;
  } catch (const Stop& stop) {
    return complain(context, stop.status(), stop.what());
  } catch (const http_client::Error& failure) {
    return complain(context, Exit::unreachable, failure.what());
  } catch (const mysql::Error& failure) {
    const bool from_client = failure.code() >= 2000 && failure.code() < 3000;
    return complain(context, from_client ? Exit::unreachable : Exit::failed, failure.what());
  } catch (const std::exception& failure) {
    return complain(context, Exit::failed, failure.what());
  }
}

}  // namespace
}  // namespace crosstalk::ctl

int main(int argc, char** argv) { return static_cast<int>(crosstalk::ctl::run(argc, argv)); }
