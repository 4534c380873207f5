#include "log_lines/position.hpp"

#include <xxhash.h>

namespace crosstalk::log_lines {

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
  return move_.to.fingerprint != 0 || move_.to.next == 0 ? move_.to.next - 1 : move_.to.next;
}

Cursor::Verdict Cursor::on_record(std::int64_t offset, std::uint64_t fingerprint) {
  const Position after{offset + 1, fingerprint};
  if (offset < move_.to.next && after != move_.to) return went_back();
  just_started_ = false;
  return std::exchange(move_.to, after) == after ? Verdict::skip : Verdict::take;
}

Cursor::Verdict Cursor::on_end(std::int64_t offset) {
  return offset < move_.to.next ? went_back() : Verdict::skip;
}

Cursor::Verdict Cursor::went_back() {
  if (!just_started_) return Verdict::look_again;
  move_.to = {};
  return Verdict::made_anew;
}

}  // namespace crosstalk::log_lines
