#include "commands.hpp"
#include "context.hpp"
#include "core/text.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

Exit status(Context& context) {
  const std::string health = context.get("/status");
  std::string text;
  for (const std::string_view line : split(trim(health), '\n')) text += printable(line) + '\n';
  const bool well = trim(health) == "OK";
  context.print({{"ok", well}}, text);
  return well ? Exit::ok : Exit::attention;
}

}  // namespace

Commands status_commands() { return {{"status", "Say whether all is well", {}, status}}; }

}  // namespace crosstalk::ctl
