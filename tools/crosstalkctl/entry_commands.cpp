// `adjust` and `dead-letters`.
#include <fmt/format.h>

#include <set>

#include "commands.hpp"
#include "core/text.hpp"
#include "entries/dead_letter.hpp"
#include "gaps.hpp"
#include "kafka/scan.hpp"
#include "loop/loop.hpp"
#include "mysql/connection.hpp"
#include "queries/queries.hpp"
#include "replies.hpp"
#include "reports/calendar.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

constexpr std::size_t listed_letters_max = 1'000;
constexpr std::size_t shown_size_max = 60;

// False if it was booked before.
bool book(Context& context, const std::string& entry) {
  return api::parse(context.post("/entries", entry)).value().at("booked") == true;
}

// A day stands for its first hour. Anything longer is a time, which the manager checks.
std::string hour_in(const Context& context) try {
  std::string text{trim(context.text("--at"))};
  const WallTime now = read_clocks().wall;
  if (equal_ignoring_case(text, "now")) return reports::Zone{}.text_of(now);
  if (text.find(':') != std::string::npos) return text;
  const auto zone = reports::Zone::named(context.text("--zone"));
  return zone.text_of(zone.start_of(reports::days_named(text, zone.day_of(now), "--at").last));
} catch (const reports::Refusal& refusal) {
  throw Stop{Exit::usage, refusal.what()};
}

// A mistyped id would be booked like any other.
void expect_known(Context& context, const std::string& campaign) {
  if (context.ask({{"type", "GetBudget#"}, {"campaign", campaign}}).at("error") == false) return;
  const auto report = api::parse(context.get("/report?campaign=" + http_client::escape(campaign)));
  if (!report.value().at("rows").empty()) return;
  throw Stop{Exit::failed, "Neither the manager nor the ledger knows campaign " + campaign};
}

Exit adjust(Context& context) {
  const std::string campaign{trim(context.text("ID"))};
  const Json line{{"campaign", campaign},
                  {"creative", context.text("--creative")},
                  {"adtype", context.text("--adtype")},
                  {"exchange", context.text("--exchange")},
                  {"hour", hour_in(context)},
                  {"amount", context.text("AMOUNT")},
                  {"wins", context.text("--wins")}};
  expect_known(context, campaign);
  const bool booked = book(context, api::dump({{"reference", context.text("--reference")},
                                               {"kind", "adjustment"},
                                               {"note", context.text("--note")},
                                               {"caller", caller()},
                                               {"lines", Json::array({line})}}));
  context.print({{"booked", booked}},
                booked ? "Booked.\n" : "Booked before, so nothing has changed.\n");
  return Exit::ok;
}

std::set<std::string> booked_references(Context& context) {
  std::set<std::string> references;
  const Table table = context.database().query(queries::sql("reports", "booked_dead_letters"));
  for (std::size_t row = 0; row < table.row_count(); ++row)
    references.emplace(table.at(row, 0).value());
  return references;
}

Exit list_letters(Context& context) {
  const auto brokers = kafka::Settings::read(context.config());
  const std::string topic =
      kafka::read_topic(context.config(), "consumer.dead_letter_topic", "wins-dead-letter");
  context.check_config();

  std::set<std::string> seen = booked_references(context);
  Json letters = Json::array();
  bool has_more = false;
  TextTable table{{"WRITTEN", "PARTITION", "OFFSET", "REASON", "RECORD"}};
  kafka::scan(brokers, topic, context.timeout(), [&](const kafka::Event& event) {
    const Json letter = entries::letter_to_mend(event.value, event.time);
    if (!seen.insert(text_of(letter, "reference")).second) return true;
    has_more = letters.size() == listed_letters_max;
    if (has_more) return false;
    table.add({text_of(letter, "written"), text_of(letter, "partition"), text_of(letter, "offset"),
               text_of(letter, "reason"), text_of(letter, "record").substr(0, shown_size_max)});
    letters.push_back(letter);
    return true;
  });
  const std::string rest = has_more ? "More are listed once these are booked.\n" : "";
  context.print({{"letters", letters}, {"more", has_more}},
                letters.empty() ? "No dead letter waits.\n" : table.text() + rest);
  return Exit::ok;
}

Exit book_letters(Context& context) {
  const std::string file = context.text("FILE");
  const std::optional<Json> content = api::parse(read_input(file));
  if (!content || !content->contains("letters") || !content->at("letters").is_array()) {
    throw Stop{Exit::failed,
               file + " is not JSON as `crosstalkctl dead-letters --json` prints it."};
  }
  entries::Mender mender{read_clocks().wall};
  int booked = 0;
  int repeated = 0;
  std::vector<std::string> problems;
  for (const Json& letter : content->at("letters")) {
    const auto note = [&](const std::exception& fault) {
      problems.push_back(fmt::format("Offset {}: {}", text_of(letter, "offset"), fault.what()));
    };
    try {
      entries::Entry entry = mender.entry_of(letter);
      entry.caller = caller();
      ++(book(context, to_json(entry)) ? booked : repeated);
    } catch (const entries::Invalid& fault) {
      note(fault);
    } catch (const Stop& stop) {
      if (stop.status() != Exit::failed) throw;
      note(stop);
    }
  }
  std::string text =
      fmt::format("{} booked, {} booked before, {} left.\n", booked, repeated, problems.size());
  for (const std::string& problem : problems) text += printable(problem) + '\n';
  context.print({{"booked", booked}, {"booked_before", repeated}, {"problems", problems}}, text);
  return problems.empty() ? Exit::ok : Exit::attention;
}

}  // namespace

Commands entry_commands() {
  return {
      {"adjust",
       "Book a correction of a campaign's spend",
       {campaign_option,
        {"AMOUNT", "What to add to its spend. It can be negative", Option::value, true},
        {"--at", "When it was spent: a day, 2026-03-01T14:00:00Z or now", Option::value, true},
        {"--reference", "A name for it. Each is booked only once", Option::value, true},
        {"--note", "Why"},
        {"--exchange", "The exchange, as reports name it"},
        {"--creative", "The creative, whose limits it then counts against too"},
        adtype_option,
        {"--wins", "What to add to its wins"},
        {"--zone", "Where the day of --at begins. Default: UTC"}},
       adjust},
      gaps_command(),
      {"dead-letters",
       "List the wins that could not be counted, and are not booked yet",
       {},
       list_letters},
      {"dead-letters book",
       "Book dead letters that have been mended",
       {{"FILE", "What `dead-letters --json` printed, with mended records", Option::file, true}},
       book_letters},
  };
}

}  // namespace crosstalk::ctl
