// `adstxt`: the subcommands that read one ads.txt file.
#include "commands.hpp"

namespace crosstalk::ctl {

Commands adstxt_commands() { return {{"adstxt", "Read, crawl and ask about ads.txt files"}}; }

}  // namespace crosstalk::ctl
