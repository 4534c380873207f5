#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "commands.hpp"
#include "context.hpp"
#include "core/text.hpp"
#include "csv/sheet.hpp"
#include "simulation/study.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

using namespace simulation;

using Outcomes = std::array<std::vector<Outcome>, contender_names.size()>;

struct Range {
  double least;
  double most;
};

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  return absl::SimpleAtod(std::string{text}, &number) ? std::optional{number} : std::nullopt;
}

std::optional<double> seconds_in(std::string_view text) {
  absl::Duration time;
  if (!absl::ParseDuration(std::string{trim(text)}, &time)) return number_in(text);
  return absl::ToDoubleSeconds(time);
}

// One value, or two with ".." between them.
Range range_of(const Context& context, const std::string& option, double fallback, Range allowed,
               std::optional<double> (*read)(std::string_view) = number_in,
               std::string_view unit = "") {
  if (!context.has(option)) return {fallback, fallback};
  const std::string text = context.text(option);
  const std::size_t dots = text.find("..");
  const std::optional<double> least = read(text.substr(0, dots));
  const std::optional<double> most =
      dots == std::string::npos ? least : read(text.substr(dots + 2));
  if (least && most && allowed.least <= *least && *least <= *most && *most <= allowed.most)
    return {*least, *most};
  throw Stop{Exit::usage, fmt::format("{} is \"{}\", but must be from {} to {}{}.", option, text,
                                      allowed.least, allowed.most, unit)};
}

Range impressions_of(const Context& context) {
  constexpr Range allowed{10, 1e7};
  if (context.has("--budget") != context.has("--cpm") ||
      (context.has("--budget") && context.has("--impressions"))) {
    throw Stop{Exit::usage, "Give either --impressions, or both --budget and --cpm."};
  }
  if (!context.has("--budget")) return range_of(context, "--impressions", 10'000, allowed);
  const Range budget = range_of(context, "--budget", 0, {0, 1e9});
  const Range cpm = range_of(context, "--cpm", 0, {1e-6, 1e3});
  const Range bought{1000 * budget.least / cpm.most, 1000 * budget.most / cpm.least};
  if (bought.least >= allowed.least && bought.most <= allowed.most) return bought;
  throw Stop{Exit::usage, fmt::format("That budget must buy from {} to {} impressions.",
                                      allowed.least, allowed.most)};
}

std::shared_ptr<const Recording> recording_in(const std::string& path) try {
  return std::make_shared<Recording>(Recording::read(read_input(path)));
} catch (const csv::Unreadable& fault) {
  throw Stop{Exit::failed, fmt::format("{}: {}", path, fault.what())};
}

Study study_of(const Context& context) {
  const Range impressions = impressions_of(context);
  const Range gone_in = range_of(context, "--gone-in", 600, {5, 7 * 86'400}, seconds_in,
                                 " seconds, as in 90s, 5m or 1m..24h");
  const auto time = [](double seconds) { return Duration{std::llround(seconds * 1000)}; };
  Study study{
      {.seed = static_cast<std::uint64_t>(range_of(context, "--seed", 1, {0, 1e15}).least),
       .impressions = impressions.least,
       .gone_in = time(gone_in.least),
       .recording = context.has("--traffic") ? recording_in(context.text("--traffic")) : nullptr,
       .has_deals = context.has("--deals"),
       .shows_bids = !context.has("--no-bids"),
       .notices_stall = context.has("--stall"),
       .win_rate_doubles = context.has("--doubling")},
      impressions.most,
      time(gone_in.most)};
  for (const Pacing pacing : {Pacing::even, Pacing::traffic}) {
    if (equal_ignoring_case(context.text("--pacing"), name_of(pacing))) study.base.pacing = pacing;
  }
  if (equal_ignoring_case(context.text("--notices"), "mixed"))
    study.notices = {profiles[0], profiles[1], profiles[2]};
  for (const Profile& profile : profiles) {
    if (equal_ignoring_case(context.text("--notices"), profile.name)) study.notices = {profile};
  }
  return study;
}

Outcomes run_all(const Study& study, std::size_t campaigns) {
  Outcomes outcomes;
  outcomes.fill(std::vector<Outcome>(campaigns));
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < campaigns; index = next++) {
      for (std::size_t contender = 0; contender < outcomes.size(); ++contender) {
        Outcome& outcome = outcomes[contender][index] =
            run(study.campaign(index), static_cast<Contender>(contender));
        if (index > 0) outcome.curve = std::vector<Outcome::Point>{};  // Only the first is drawn.
      }
    }
  };
  std::vector<std::jthread> threads(std::thread::hardware_concurrency());
  for (std::jthread& thread : threads) thread = std::jthread{work};
  threads.clear();
  return outcomes;
}

Exit simulate(Context& context) {
  const Study study = study_of(context);
  const auto campaigns =
      static_cast<std::size_t>(range_of(context, "--campaigns", 20, {1, 100'000}).least);
  const Outcomes outcomes = run_all(study, campaigns);
  if (context.has("--chart")) {
    std::vector<Outcome> first;
    for (const std::vector<Outcome>& of_contender : outcomes) first.push_back(of_contender.front());
    const std::string path = context.text("--chart");
    if (!(std::ofstream{path} << chart(study.campaign(0), first) << std::flush)) {
      throw std::system_error{errno, std::generic_category(), "Cannot write " + path};
    }
  }

  const bool is_paced = study.base.pacing != Pacing::fast;
  const auto percent = [](double share) { return fmt::format("{:.3f}", 100 * share); };
  TextTable table{{"RULE", "OVER %", "99TH", "WORST", "UNDER %", "WORST", "SLOT ERROR %", "LIVE S",
                   "COMMANDS"}};
  Json rules = Json::array();
  for (std::size_t contender = 0; contender < outcomes.size(); ++contender) {
    const Summary sum = summarise(outcomes[contender]);
    const std::string name{contender_names[contender]};
    table.add({name, percent(sum.over_mean), percent(sum.over_99th), percent(sum.over_max),
               percent(sum.under_mean), percent(sum.under_max),
               is_paced ? percent(sum.slot_error) : "", std::to_string(sum.time_live / 1s),
               fmt::format("{:.0f}", sum.commands)});
    rules.push_back({{"rule", name},
                     {"over_mean", sum.over_mean},
                     {"over_99th", sum.over_99th},
                     {"over_max", sum.over_max},
                     {"under_mean", sum.under_mean},
                     {"under_max", sum.under_max},
                     {"slot_error", is_paced ? Json(sum.slot_error) : Json()},
                     {"live_s", sum.time_live / 1s},
                     {"commands", sum.commands}});
  }
  context.print({{"error", false}, {"campaigns", campaigns}, {"rules", rules}}, table.text());
  return Exit::ok;
}

}  // namespace

Commands simulate_commands() {
  return {{"simulate",
           "Run the budget code against a made-up market, beside three simpler rules",
           {{"--impressions", "What the budget buys (10000). A range such as 1000..1e6 varies it"},
            {"--budget", "The budget, in place of --impressions"},
            {"--cpm", "The mean price paid per thousand, with --budget"},
            {"--gone-in", "How soon it would be spent unchecked (10m), or a range such as 1m..24h"},
            {.name = "--notices",
             .help = "How late win notices come (web). mixed takes the first three in turn",
             .choices = {"web", "in-app", "interstitial", "server", "two-waves", "mixed"}},
            {.name = "--pacing",
             .help = "Other than fast, the budget is for one day",
             .choices = {"fast", "even", "traffic"}},
            {"--traffic",
             "A CSV of won impressions with timestamp_ms and paid_price, or - for standard input",
             Option::file},
            {"--campaigns", "How many campaigns to run (20)"},
            {"--seed", "That of the first campaign (1)"},
            {"--deals", "The creative has deals, and stops a second later", Option::flag},
            {"--no-bids", "The bidders write no bids to Kafka", Option::flag},
            {"--stall", "Notices stall for a minute near the budget's end", Option::flag},
            {"--doubling", "The win rate doubles halfway", Option::flag},
            {"--chart", "Draw the first campaign in this SVG file", Option::file}},
           simulate}};
}

}  // namespace crosstalk::ctl
