#include "import.hpp"

#include "core/cells.hpp"
#include "log/log.hpp"
#include "queries/queries.hpp"

namespace crosstalk::controller {
namespace {

using entries::Outcome;
using mysql::Values;
using opening::Regions;

constexpr Duration database_patience = 2min;  // It may add up a year of hours.
constexpr Duration late_indexing_max = 1h;
const std::string stated = "opening/stated";

std::string_view sql(std::string_view name) { return queries::sql("opening", name); }

void require_booked(Outcome outcome) {
  if (outcome == Outcome::too_large) throw std::runtime_error{"the sums are over 4 billion"};
  if (outcome == Outcome::unknown) throw std::runtime_error{"the ledger cannot be written"};
}

}  // namespace

Import::Import(const Settings& settings, Hooks hooks)
    : settings_{settings},
      opened_{"opening/opened/" + settings.region},
      settled_{"opening/settled/" + settings.region},
      hooks_{std::move(hooks)},
      database_{settings.login, database_patience} {
  if (settings.elk.names_a_server()) index_.emplace(settings.elk);
}

bool Import::is_opened() { return has_entry(opened_); }
bool Import::is_settled() { return has_entry(settled_); }

std::vector<wins::Line> Import::run(const ImportOrder& order) {
  const std::string source = order.statement ? "From a file" : "From Elasticsearch";
  // The ledger is read after the history, so it has all that the two will ever have in common.
  const auto history = order.statement ? std::nullopt : std::optional{read_history()};
  hooks_.catch_up();

  const opening::Ledger ledger = [this](Regions regions, WallTime from, WallTime until) {
    return read_sums("counted", regions, from, until) + read_sums("entered", regions, from, until);
  };
  entries::Entry entry{
      .kind = entries::Kind::opening_balance, .note = source, .caller = order.caller};
  for (Outcome outcome = Outcome::unknown; outcome != Outcome::booked;) {
    database_.transaction([&] {
      // Of two regions that plan from one state of the ledger, only one can book this reference.
      entry.reference =
          fmt::format("opening/{}", number_at(database_.query(sql("entry_count")), 0, 0) + 1);
      while (has_entry(entry.reference)) entry.reference += '+';
      if (!history) {
        entry.lines = opening::plan(*order.statement, order.as_of, ledger);
        return;
      }
      const elastic::Sums refundable =
          is_opened() ? elastic::Sums{} : read_sums("entered", Regions::all, {}, history->now.day);
      entry.lines = opening::plan(*history, ledger, refundable);
    });
    if (order.dry_run) return entry.lines;
    if (entry.lines.empty()) break;
    require_booked(outcome = hooks_.enter(entry));
  }
  if (!entry.lines.empty()) log::info("Booked {} opening balances. {}", entry.lines.size(), source);

  if (order.is_last_part) {
    if (order.statement) mark(stated, order.caller, source);
    mark(opened_, order.caller, source);
  }
  return entry.lines;
}

void Import::run_unasked() {
  const std::string caller = "budget-controller";
  if (has_entry(stated)) {
    mark(opened_, caller, "From a file");
    return mark(settled_, caller, "From a file");
  }
  if (settings_.history != History::import) return;

  const WallTime now = read_clocks().wall;
  const WallTime long_ago = now - late_indexing_max;
  const bool is_last =
      database_.query(sql("is_older"), Values{opened_, mysql::datetime(long_ago)}).row_count() >
          0 &&
      read_seam(now) < long_ago;
  run({.caller = caller});
  if (is_last) mark(settled_, caller, "From Elasticsearch");
}

WallTime Import::read_seam(WallTime now) {
  const Table found = database_.query(sql("counted_since"), Values{settings_.region});
  return opening::first_whole_hour(found.at(0, 0) ? from_epoch_ms(number_at(found, 0, 0)) : now);
}

opening::IndexHistory Import::read_history() {
  if (!index_) throw std::runtime_error{"the controller's settings have no elk.host"};
  hooks_.catch_up();
  const WallTime now = read_clocks().wall;
  const auto periods = budget::Periods::at(now, settings_.zone);
  const WallTime day = periods.day;
  const WallTime hour = periods.hour;
  const WallTime seam = read_seam(now);
  // The members are read in this order, so that a late win cannot pass for one before the seam.
  return {.now = periods,
          .seam = seam,
          .of_all_regions = !settings_.elk.roll_up_index.empty(),
          .earlier_days = index_->earlier_days(day),
          .earlier_days_since_seam = index_->wins(seam, day),
          .earlier_hours = index_->wins(day, std::min(seam, hour)),
          .hour = index_->wins(hour, seam)};
}

elastic::Sums Import::read_sums(std::string_view name, Regions regions, WallTime from,
                                WallTime until) {
  const mysql::Value region = regions == Regions::own ? settings_.region : mysql::Value{};
  const Table rows =
      database_.query(sql(name), Values{region, mysql::datetime(from), mysql::datetime(until)});
  elastic::Sums sums;
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    const auto text = std::bind_front(text_at, std::cref(rows), row);
    sums[text(0)][{text(1), wins::ad_type_named(text(2))}] =
        Money::from_nanos(number_at(rows, row, 3));
  }
  return sums;
}

bool Import::has_entry(const std::string& reference) {
  return database_.query(sql("has_entry"), Values{reference}).row_count() > 0;
}

void Import::mark(const std::string& reference, const std::string& caller,
                  const std::string& note) {
  if (has_entry(reference)) return;
  require_booked(hooks_.enter({reference, entries::Kind::opening_balance, note, caller}));
}

}  // namespace crosstalk::controller
