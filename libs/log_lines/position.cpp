#include "log_lines/position.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "core/text.hpp"

namespace crosstalk::log_lines {
namespace {

// Leaves under 30 marks of a trillion records, which fit in the note of a group's offset.
constexpr std::int64_t mark_spread = 7;

std::string text_of(const Mark& mark) {
  return fmt::format(" {} {} {}", mark.next, mark.fingerprint, epoch_ms(mark.latest));
}

// Kafka does not say where a log was cut, so past the mark that still holds, the times must.
bool was_logged(const Mark& record, const Mark& before_loss) {
  return record.next == before_loss.next
             ? record.fingerprint == before_loss.fingerprint
             : record.next < before_loss.next && record.latest <= before_loss.latest;
}

}  // namespace

std::string note_of(const Position& position) {
  std::string note = fmt::format("{} {}{}", position.last.fingerprint,
                                 epoch_ms(position.last.latest), text_of(position.before_loss));
  for (const Mark& mark : position.earlier) note += text_of(mark);
  return note;
}

Position position_of(std::int64_t next, std::string_view note) {
  const auto words = split(trim(note), ' ');
  std::size_t place = 0;
  const auto number = [&] {
    return place < words.size() ? parse_number<std::uint64_t>(words[place++]).value_or(0) : 0;
  };
  const auto mark_at = [&](std::uint64_t offset) {
    return Mark{static_cast<std::int64_t>(offset), number(),
                from_epoch_ms(static_cast<std::int64_t>(number()))};
  };
  Position position{mark_at(next)};
  position.before_loss = mark_at(number());
  while (place < words.size()) position.earlier.push_back(mark_at(number()));
  return position;
}

bool advance(Positions& positions, const Moves& moves) {
  for (const auto& [partition, move] : moves) {
    const auto held = positions.find(partition);
    if (move.from != (held == positions.end() ? Position{} : held->second)) return false;
  }
  for (const auto& [partition, move] : moves) positions[partition] = move.to;
  return true;
}

std::uint64_t fingerprint_of(const Origin& origin) {
  const std::string_view value = origin.value.value_or("");
  return XXH64(value.data(), value.size(), epoch_ms(origin.time));
}

std::int64_t Cursor::start() {
  just_started_ = true;
  const Mark& last = move_.to.last;
  return last.fingerprint != 0 || last.next == 0 ? last.next - 1 : last.next;
}

Cursor::Verdict Cursor::on_record(std::int64_t offset, std::uint64_t fingerprint, WallTime time) {
  auto& [last, earlier, before_loss] = move_.to;
  const bool is_last = offset + 1 == last.next && fingerprint == last.fingerprint;
  if (offset < last.next && !is_last) return went_back();
  just_started_ = false;
  const bool was_searching = std::exchange(searching_, false);
  if (is_last) return was_searching ? Verdict::cut_short : Verdict::skip;

  if (last.fingerprint != 0 && (earlier.empty() || last == move_.from.last)) keep_mark();
  last = {offset + 1, fingerprint, std::max(last.latest, time)};
  if (was_logged({offset + 1, fingerprint, time}, before_loss)) return Verdict::skip;
  before_loss = {};
  return Verdict::take;
}

Cursor::Verdict Cursor::on_end(std::int64_t offset) {
  return offset < move_.to.last.next ? went_back() : Verdict::skip;
}

Cursor::Verdict Cursor::went_back() {
  if (!just_started_) return Verdict::look_again;
  auto& [last, earlier, before_loss] = move_.to;
  searching_ = !earlier.empty();
  if (!searching_) {
    move_.to = {};
    return Verdict::made_anew;
  }
  if (last.next > before_loss.next) before_loss = last;
  last = earlier.back();
  earlier.pop_back();
  return Verdict::look_again;
}

void Cursor::keep_mark() {
  std::vector<Mark>& marks = move_.to.earlier;
  marks.push_back(move_.to.last);
  for (auto place = std::ssize(marks) - 2; place > 0; --place) {
    const std::int64_t gap = marks[place + 1].next - marks[place - 1].next;
    const std::int64_t age = marks.back().next - marks[place + 1].next;
    if (gap <= mark_spread * age) marks.erase(marks.begin() + place);
  }
}

}  // namespace crosstalk::log_lines
