#include "log_files/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "core/random_id.hpp"

namespace crosstalk::log_files {
namespace {

namespace fs = std::filesystem;

// A commit is a folder with these three, and the new files, each named by its place in the list.
constexpr auto positions_file = "positions";
constexpr auto appends_file = "appends";    // A name, an offset and bytes.
constexpr auto arrivals_file = "arrivals";  // A name and the end of its period.
constexpr auto pending_folder = "pending";

std::vector<Entry> read_entries(const Path& path) {
  const auto text = read_file(path);
  return text ? decode(*text, path) : std::vector<Entry>{};
}

log_lines::Positions read_positions(const Turn& turn) {
  const Path path = turn.folder() / positions_file;
  const auto text = read_file(path);
  turn.confirm();  // Or a lost turn would read as a new output.
  return text ? decode_positions(*text, path) : log_lines::Positions{};
}

}  // namespace

Journal::Journal(const Path& folder, const std::string& name, log_lines::Rotation rotation,
                 Duration patience)
    : folder_{absolute(folder)},
      home_{folder_ / ".state" / name},
      rotation_{rotation},
      turns_{home_, patience},
      shelf_{folder_, home_} {}

Turn Journal::begin() {
  Turn turn = turns_.take();
  finish(turn);
  return turn;
}

log_lines::Positions Journal::positions() { return read_positions(begin()); }

void Journal::close_periods(WallTime ended_by) { shelf_.close_periods(begin(), ended_by); }

bool Journal::commit(Batch& batch, const log_lines::Moves& moves) {
  const Batch::Piles& piles = batch.sealed();  // The slow part, for which nobody need wait.
  const Turn turn = begin();
  log_lines::Positions positions = read_positions(turn);
  if (!advance(positions, moves)) {
    batch.clear();
    return false;
  }
  if (piles.empty() && moves.empty()) return true;
  try {
    write_draft(turn, piles, positions);
    fs::rename(turn.draft(), turn.folder() / pending_folder);
  } catch (const std::exception&) {
    turn.confirm();
    std::error_code ignored;
    remove_all(turn.draft(), ignored);  // The disk may be full.
    throw;
  }
  batch.clear();
  finish(turn);
  return true;
}

void Journal::write_draft(const Turn& turn, const Batch::Piles& piles,
                          const log_lines::Positions& positions) const {
  std::vector<Entry> appends;
  std::vector<Entry> arrivals;
  for (const auto& [target, pile] : piles) {
    const std::optional<std::string> open = shelf_.open_file(turn, target.name, target.period_end);
    // A name that never rotates means that very file, whoever made it.
    const std::string name = open.value_or(target.name);
    std::optional<std::int64_t> size;
    if (open || !rotation_.rotates()) size = size_of(folder_ / name);
    Entry* entry = nullptr;
    for (const std::string& member : pile.members) {
      if (!size || (rotation_.size_max > 0 && *size + std::ssize(member) > rotation_.size_max)) {
        entry = &arrivals.emplace_back(Entry{target.name, epoch_ms(target.period_end)});
        size = 0;
      } else if (entry == nullptr) {
        entry = &appends.emplace_back(Entry{name, *size});
      }
      entry->bytes += member;
      *size += std::ssize(member);
    }
  }

  std::set<Path> written{turn.draft()};
  const auto write = [&](const std::string& name, std::string_view bytes) {
    write_file(*written.insert(turn.draft() / name).first, bytes);
  };
  create_directory(turn.draft());
  for (std::size_t place = 0; place < arrivals.size(); ++place) {
    write(std::to_string(place), std::exchange(arrivals[place].bytes, {}));
  }
  if (!arrivals.empty()) write(arrivals_file, encode(arrivals));
  if (!appends.empty()) write(appends_file, encode(appends));
  write(positions_file, encode_positions(positions));
  settle(folder_, written);
}

void Journal::finish(const Turn& turn) {
  const Path pending = turn.folder() / pending_folder;
  unfinished_ = true;
  if (exists(pending / positions_file)) {
    settle(folder_, {turn.folder()});  // No file may get ahead of the commit.

    std::set<Path> touched;
    for (const Entry& entry : read_entries(pending / appends_file)) {
      append(turn, entry);
      touched.insert(folder_ / entry.name);
    }
    settle(folder_, std::exchange(touched, {}));
    fs::remove(pending / appends_file);  // Its files can be closed next, and then taken away.

    const std::vector<Entry> arrivals = read_entries(pending / arrivals_file);
    for (std::size_t place = 0; place < arrivals.size(); ++place) {
      const Path draft = pending / std::to_string(place);
      const auto& [name, period_end, none] = arrivals[place];
      if (exists(draft)) shelf_.add(turn, draft, name, from_epoch_ms(period_end), touched);
    }
    settle(folder_, touched);
    fs::rename(pending / positions_file, turn.folder() / positions_file);
    settle(folder_, {turn.folder()});
  }
  if (exists(pending)) turn.discard(pending_folder);
  turn.confirm();
  unfinished_ = false;
}

void Journal::append(const Turn& turn, const Entry& entry) const {
  const Path path = folder_ / entry.name;
  if (const auto file = Descriptor::if_exists(path, O_WRONLY)) {
    // It is shorter only if the user has cut or replaced it.
    const std::int64_t offset = std::min(entry.number, file->size());
    // So this is the file that was meant. If we freeze now, we later repeat what another wrote.
    turn.confirm();
    file->write_at(offset, entry.bytes);
  } else {
    write_file(turn.draft(), entry.bytes);
    create_directories(path.parent_path());
    fs::rename(turn.draft(), path);
  }
}

std::string Journal::crew() {
  create_directories(home_);
  const Descriptor& file = crew_.emplace(home_ / "crew", O_RDWR | O_CREAT);
  if (file.lock(LOCK_EX | LOCK_NB)) file.write_at(0, random_id());
  file.lock(LOCK_SH);
  return file.read(file.size());
}

}  // namespace crosstalk::log_files
