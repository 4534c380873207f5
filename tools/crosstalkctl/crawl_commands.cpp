// `adstxt crawl`: one pass over a list of domains, without a daemon.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "commands.hpp"
#include "crawl_settings.hpp"
#include "crawler/progress_json.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

using crawler::Pass;

constexpr std::size_t bar_width = 30;

using Examples = std::array<std::string, adstxt::outcome_count>;

// On a terminal one line is drawn again and again. A log gets a new one now and then.
class ProgressBar {
 public:
  ProgressBar(Loop& loop, const Pass::Progress& progress) : timer_{loop} {
    timer_.every(is_terminal_ ? 200ms : 10s, [this, &progress] { draw(progress); });
  }
  ~ProgressBar() { erase(); }

 private:
  void erase() {
    if (std::exchange(is_drawn_, false)) std::fputs("\r\x1b[K", stderr);
  }

  void draw(const Pass::Progress& progress) {
    erase();
    if (progress.phase != Pass::Phase::fetching) return;
    const std::size_t filled = bar_width * progress.done / progress.total;
    fmt::print(stderr, "[{:<{}}] {} of {} files{}", std::string(filled, '#'), bar_width,
               progress.done, progress.total, is_terminal_ ? "" : "\n");
    is_drawn_ = is_terminal_;
  }

  const bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_drawn_ = false;
  Timer timer_;
};

std::string summary_of(const Pass::Progress& progress, const Examples& examples) {
  TextTable table{{"OUTCOME", "FILES", "FOR EXAMPLE"}};
  for (std::size_t outcome = 0; outcome < adstxt::outcome_count; ++outcome) {
    if (progress.outcomes[outcome] == 0) continue;
    table.add({std::string{name_of(static_cast<adstxt::Outcome>(outcome))},
               std::to_string(progress.outcomes[outcome]), examples[outcome]});
  }
  std::string text = table.text();
  if (progress.done_earlier > 0) {
    text += fmt::format("{} of them were done before this crawl was interrupted.\n",
                        progress.done_earlier);
  }
  for (const Pass::Output& output : progress.outputs) {
    text += fmt::format("Wrote {} records of {} domains to {}.\n", output.delivered.records,
                        output.delivered.domains, printable(output.store));
  }
  return text;
}

// Says what went wrong with the stores.
Exit verdict_on(const Pass::Progress& progress) {
  Exit status = Exit::ok;
  const auto complain = [&status](Exit severity, const std::string& text) {
    fmt::print(stderr, "crosstalkctl: {}\n", printable(text));
    if (status != Exit::failed && severity != Exit::ok) status = severity;
  };
  for (const auto& [store, domains, skipped, first_skipped, error] : progress.inputs) {
    if (!error.empty())
      complain(Exit::failed, fmt::format("Cannot read domains from {}: {}", store, error));
    for (const auto& [line, text] : first_skipped) {
      complain(Exit::ok,
               fmt::format("Row {} of {} names no domain: {:.80}", line, store, printable(text)));
    }
    if (skipped > first_skipped.size()) {
      complain(Exit::ok, fmt::format("Nor do {} more rows.", skipped - first_skipped.size()));
    }
  }
  if (progress.total == 0)
    complain(Exit::failed, "There is no domain to crawl, so nothing was written.");
  for (const auto& [store, delivered, error, has_ended] : progress.outputs) {
    if (!error.empty())
      complain(Exit::failed, fmt::format("Cannot write records to {}: {}", store, error));
    if (delivered.refused == 0) continue;
    complain(Exit::attention, fmt::format("{} refused the records of {} domains, first {}", store,
                                          delivered.refused, delivered.first_refusal));
  }
  return status;
}

Exit crawl(Context& context) {
  const CrawlSettings settings = CrawlSettings::read(context);
  std::signal(SIGPIPE, SIG_IGN);  // A closed pipe fails only the store that writes to it.
  adstxt::Directory directory{settings.folder};
  Loop loop;
  crawler::Crawler crawler{loop, directory, settings.crawler};
  Pass pass{loop, directory, crawler, settings.crawler, settings.pass, [&loop] { loop.stop(); }};
  Examples examples;
  crawler.on_room = [&pass] { pass.feed(); };
  crawler.on_visited = [&examples](const crawler::Crawler::Visited& visited) {
    std::string& example = examples.at(static_cast<std::size_t>(visited.fetch.outcome));
    if (example.empty()) example = visited.source.name + ": " + visited.fetch.detail;
  };
  {
    const ProgressBar bar{loop, pass.progress()};
    loop.run();
  }
  const Json json = crawler::json_of(pass.progress());
  const std::string summary =
      pass.progress().total == 0 ? "" : summary_of(pass.progress(), examples);
  if (std::ranges::count(settings.crawler.write_stores, "console", &crawler::StoreSpec::name) > 0) {
    fmt::print(stderr, "{}", context.has("--json") ? api::dump(json) + '\n' : summary);
  } else {
    context.print(json, summary);
  }
  return verdict_on(pass.progress());
}

}  // namespace

Commands crawl_commands() {
  return {{"adstxt crawl",
           "Fetch the files of a list of domains, and write their records to the stores",
           {{"DOMAIN", "Domains to crawl, in place of the stores' lists", Option::list},
            {"--input", "A list of domains, or - for the standard input", Option::file},
            {"--output", "Where the records go. Default: the stores, else the standard output",
             Option::file},
            {"--folder", "Where the last good copies and the progress are kept", Option::file},
            {"--start-over", "Do not take up an interrupted crawl", Option::flag},
            {"--app-ads", "Fetch app-ads.txt: the domains are developers'", Option::flag},
            {"--app", "Fetch app-ads.txt for the apps at these store URLs", Option::list},
            {"--sellers", "Also fetch the sellers.json of every system named", Option::flag},
            {"--parallelism", "Fetches at once. Default: 500"},
            {"--allow", "Networks that are not public but may be crawled, with commas"},
            {"--connect-to", "An IP address that serves every domain"},
            {"--http-port", "In place of 80"},
            {"--https-port", "In place of 443"}},
           crawl}};
}

}  // namespace crosstalk::ctl
