#include "store/transfer.hpp"

#include <utility>

#include "protocol/context.hpp"
#include "protocol/snapshot.hpp"

namespace crosstalk::store {
namespace {

constexpr std::size_t piece_bytes = 64 << 10;

}  // namespace

std::string Transfer::next_piece(WallTime now) {
  std::string piece;
  while (next_shard_ < Keyspace::shard_count) {
    if (piece.size() >= piece_bytes) return piece;
    keys_.visit_shard(next_shard_++, now, [&](const Record& record, std::string_view) {
      if (record.kind == Kind::presence) {
        presence_keys_.emplace_back(record.key);
      } else if (record.kind == Kind::control) {
        control_keys_.emplace_back(record.key);
      } else {
        append(piece, record);
      }
    });
  }
  for (auto* held_back : {&presence_keys_, &control_keys_}) {
    for (const std::string& key : std::exchange(*held_back, {})) {
      if (const auto record = keys_.find(key, now)) append(piece, *record);
    }
  }
  finished_ = true;
  return piece;
}

void Transfer::append(std::string& piece, const Record& record) {
  std::string counter;
  if (record.kind == Kind::counter) {
    counter = protocol::write_operation(
        {protocol::store_origin, protocol::Action::incr, record.key, record.expires}, record.body);
  }
  if (!protocol::append_to_snapshot(piece, counter.empty() ? record.body : counter)) {
    left_out_.emplace_back(record.key);
  }
}

}  // namespace crosstalk::store
