#include <fmt/core.h>
#include <xxhash.h>

#include "../target.hpp"
#include "core/text.hpp"
#include "log_files/formats.hpp"
#include "protocol/snapshot.hpp"
#include "store/relay.hpp"
#include "store/transfer.hpp"

namespace crosstalk::fuzz {
namespace {

using namespace store;

// The sound part of a file, written anew from its records.
std::string rewritten(std::string_view file) {
  std::string again{file_header};
  const std::size_t sound =
      read_records("the file", file, [&](const Record& record) { again += encode(record); });
  require(sound == 0 || file.substr(0, sound) == again, "the sound part is exactly its records");
  return again;
}

void check_file(std::string_view file) {
  if (!attempt<std::runtime_error>([&] { return rewritten(file); })) {
    return require(!file.starts_with(file_header), "no damage makes our own file unreadable");
  }
  const SteadyTime now{};
  const Lease lease = Lease::load("the file", file, now);
  const Lease again = Lease::load("the file", lease.save(now), now);
  require(again.state(now) == lease.state(now) && again.deadman_key() == lease.deadman_key(),
          "a lease reads back");
}

// A fuzzer cannot guess checksums, so this makes the file. The first line has a place and the bytes
// that land there. Each other line is a record: key, deadline and body, with tabs between.
void check_damage(std::string_view input) {
  std::string_view damage = take(input);
  const std::size_t place = parse_number<std::uint16_t>(take(damage, '\t')).value_or(0);
  std::string file{file_header};
  std::vector<std::size_t> ends{file.size()};
  while (!input.empty()) {
    std::string_view line = take(input);
    const std::string_view key = take(line, '\t');
    const WallTime expires = from_epoch_ms(parse_number(take(line, '\t')).value_or(0));
    file += encode({line.empty() ? Kind::removal : Kind::value, key, line, expires});
    ends.push_back(file.size());
  }
  require(rewritten(file) == file, "a whole file is read whole");

  const std::size_t at = std::min(file_header.size() + place, file.size());
  std::string damaged = file;
  damaged.replace(at, damage.empty() ? file.size() : damage.size(), damage);
  const std::size_t intact = std::ranges::mismatch(file, damaged).in1 - file.begin();
  const std::size_t last_end = *std::prev(std::ranges::upper_bound(ends, intact));
  require(rewritten(damaged).starts_with(std::string_view{file}.substr(0, last_end)),
          "the records before the damage are kept");
  require(!damage.empty() || rewritten(damaged).size() == last_end, "a torn record is dropped");
}

struct Recorder : Outlet {
  void publish(std::string_view topic, std::string_view body) override {
    if (topic != protocol::context_topic) return;
    require(!has(body, "Ping") && reader.read(body), "bidders can apply all that is relayed");
  }
  void persist(std::string_view record) override { file += record; }

  protocol::OperationReader reader;
  std::string file{file_header};
};

// Operations, one a line, go through the relay into the file, and from there into a snapshot.
void check_restart(std::string_view input) {
  // Both are emptied below, since making their thousands of shards would take most of the time.
  static Keyspace before, after;
  Recorder recorder;
  const Lease lease;
  Relay relay{{}, before, lease, recorder};
  for (int count = 0; !input.empty() && count < 100; ++count) {
    relay.receive({protocol::context_topic, take(input)}, {today, {}});
  }
  relay.tick({today, SteadyTime{1min}});

  std::vector<std::string_view> keys;
  const std::size_t sound = read_records("the file", recorder.file, [&](const Record& record) {
    after.restore(record, today);
    keys.push_back(record.key);
  });
  const bool is_same = std::ranges::all_of(
      keys, [](std::string_view key) { return before.find(key, today) == after.find(key, today); });
  const std::size_t live = after.size();
  const std::string stream = [] {
    std::string pieces;
    for (Transfer transfer{after}; after.size() > 1 && !transfer.finished();)
      pieces += transfer.next_piece(today);
    return pieces;
  }();
  for (const std::string_view key : keys) before.erase(key), after.erase(key);

  require(sound == recorder.file.size() && is_same, "a restart brings every key back");
  require(before.size() == 0 && before.encoded_bytes() == 0, "every key is in the file");
  std::string_view rest = stream;
  const auto bodies = protocol::take_snapshot_bodies(rest);
  require(rest.empty() && bodies.size() <= live, "a snapshot has whole records, one for a key");
  for (const std::string_view body : bodies) recorder.publish(protocol::context_topic, body);
}

// What follows the checksum in a file of the logger's journal.
void check_journal(std::string_view body) {
  using namespace log_files;
  attempt<std::runtime_error>([&] { return log_files::decode(body, "the file"); });
  const std::string file =
      fmt::format("crosstalk-log-state 1 {}\n{}", XXH3_64bits(body.data(), body.size()), body);
  const auto entries =
      attempt<std::runtime_error>([&] { return log_files::decode(file, "the file"); });
  require(!entries || log_files::decode(encode(*entries), "") == entries, "entries read back");
  const auto positions =
      attempt<std::runtime_error>([&] { return decode_positions(file, "the file"); });
  require(!positions || decode_positions(encode_positions(*positions), "") == positions,
          "positions read back");
}

}  // namespace

Target store_target() {
  return {{'f', check_file}, {'d', check_damage}, {'r', check_restart}, {'j', check_journal}};
}

}  // namespace crosstalk::fuzz
