#include <array>

#include "../plain_json.hpp"
#include "../target.hpp"
#include "core/text.hpp"
#include "entries/entry.hpp"
#include "windows/checkpoint.hpp"
#include "windows/insertion.hpp"
#include "wins/folder.hpp"

namespace crosstalk::fuzz {
namespace {

using wins::Event;
using wins::Win;
using Kind = PlainJson::Kind;

// Null for what the reference cannot judge. The quick readers do not check the values that they
// skip, and compare names without unescaping them. The reference drops the sign of -0.
std::optional<PlainJson> reference_of(std::string_view record) {
  for (const char* part : {"\\u004", "\\u005", "\\u006", "\\u007", "-0"}) {
    if (has(record, part)) return std::nullopt;
  }
  return PlainJson::parse(record);
}

std::string_view text_of(const PlainJson& value) {
  return value.kind == Kind::text || value.kind == Kind::number ? trim(value.text) : "";
}

struct Member {
  Event event;
  std::string_view name;
  std::string_view Win::* text;
};

constexpr auto members = std::to_array<Member>({
    {Event::win, "hash", &Win::request},
    {Event::win, "adId", &Win::campaign},
    {Event::win, "cridId", &Win::creative},
    {Event::win, "pubId", &Win::exchange},
    {Event::win, "adtype", &Win::ad_type},
    {Event::win, "price", &Win::price},
    {Event::win, "cost", &Win::cost},
    {Event::win, "timestamp", &Win::timestamp},
    {Event::bid, "oidStr", &Win::request},
    {Event::bid, "adid", &Win::campaign},
    {Event::bid, "crid", &Win::creative},
    {Event::bid, "exchange", &Win::exchange},
    {Event::bid, "timestamp", &Win::timestamp},
    {Event::pixel, "ad_id", &Win::campaign},
    {Event::pixel, "creative_id", &Win::creative},
    {Event::pixel, "exchange", &Win::exchange},
    {Event::pixel, "timestamp", &Win::timestamp},
    {Event::impression, "adGroupId", &Win::campaign},
});

template <Event event>
void check_record(std::string_view record) {
  wins::Parser parser{event};
  const Win* win = parser.parse(record);
  const auto reference = reference_of(record);
  if (!reference) return;
  require((win != nullptr) == (reference->kind == Kind::object), "just objects are records");
  for (const Member& member : members) {
    require(win == nullptr || member.event != event ||
                win->*member.text == text_of((*reference)[member.name]),
            "a member is what a strict parser reads");
  }
}

// Wins, one a line. Each is delivered twice in a row.
void check_counting(std::string_view input) {
  const wins::Prices prices;
  const wins::Rules rules;
  wins::Folder folder{Event::win, rules, prices};
  Money charged;
  std::int64_t count = 0;
  for (std::int64_t offset = 0; !input.empty() && offset < 100; offset += 2) {
    const wins::Record record{offset, today, take(input)};
    const wins::Notice notice = folder.read({&record, 1}, today).front();
    const wins::Outcome outcome = folder.add(record, notice);
    if (wins::is_dead(outcome) || outcome == wins::Outcome::repeat) continue;
    require(notice.charge >= Money{} && notice.charge <= rules.price_max, "a charge is in bounds");
    require(notice.hour <= today + wins::clock_skew_max, "no win is booked to a later hour");
    charged += notice.charge;
    ++count;
    const wins::Record repeat{offset + 1, today, record.value};
    require(!notice.identity || folder.add(repeat, folder.read({&repeat, 1}, today).front()) ==
                                    wins::Outcome::repeat,
            "a win with a request id is charged once");
  }
  wins::Tally sum;
  for (const wins::Line& line : folder.take_lines()) {
    require(!line.key.campaign.empty() && line.key.campaign.size() <= wins::id_size_max,
            "a line's campaign fits the ledger");
    sum += line.tally;
  }
  require(sum.spend == charged && sum.wins == count, "the lines add up to the charges");
}

void check_insertion(std::string_view record) {
  windows::InsertionParser parser;
  const auto fact = parser.parse(record);
  const auto reference = reference_of(record);
  if (!reference) return;
  const auto group = parse_number(text_of((*reference)["adGroupId"]));
  const auto spend = Money::parse(text_of((*reference)["inFlightSpend"]));
  if (!group || !spend || *spend < Money{})
    return require(!fact, "an insertion needs both members");
  require(fact && fact->key == std::to_string(*group) && fact->amount.clamped() == spend->nanos(),
          "an insertion is what a strict parser reads");
}

void check_count(std::string_view text) {
  const auto count = windows::Integer::parse(text);
  if (!count) return require(!parse_number(text), "any 64-bit number is a count");
  const bool negative = text.starts_with('-');
  const std::string digits{text.substr(std::min(text.find_first_not_of("+-0"), text.size() - 1))};
  require(count->text() == (negative && digits != "0" ? "-" : "") + digits, "no digit is lost");
  const auto opposite = windows::Integer::parse((negative ? "" : "-") + digits);
  windows::Integer sum = *count;
  require(opposite && ((sum += *count) += *opposite).text() == count->text(), "sums are exact");
}

void check_checkpoint(std::string_view text) {
  using windows::Checkpoint;
  const auto checkpoint =
      attempt<std::runtime_error>([&] { return Checkpoint::parse(text); }).value_or(std::nullopt);
  if (!checkpoint) return;
  require(Checkpoint::parse(checkpoint->text()) == checkpoint, "a checkpoint reads back");
  require(checkpoint->replay_from() <= checkpoint->position, "a replay skips nothing");
}

void check_entry(std::string_view json) {
  const auto entry = attempt<entries::Invalid>([&] { return entries::parse(json, today); });
  if (!entry) return;
  const entries::Entry again = entries::parse(entries::to_json(*entry), today);
  require(again.reference == entry->reference && digest_of(again) == digest_of(*entry),
          "an entry that is sent on is the same entry");
  require(magnitude_of(*entry) >= 0, "a magnitude does not wrap");
}

}  // namespace

Target wins_target() {
  return {{'w', check_record<Event::win>},
          {'b', check_record<Event::bid>},
          {'p', check_record<Event::pixel>},
          {'m', check_record<Event::impression>},
          {'f', check_counting},
          {'i', check_insertion},
          {'n', check_count},
          {'c', check_checkpoint},
          {'e', check_entry}};
}

}  // namespace crosstalk::fuzz
