#include "log_files/shelf.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "core/random_id.hpp"
#include "core/text.hpp"
#include "log_lines/rotation.hpp"

namespace crosstalk::log_files {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view period_prefix = "open-";

Path label_of(const Turn& turn, const std::string& name, WallTime period_end) {
  const XXH128_hash_t hash = XXH3_128bits(name.data(), name.size());
  return turn.folder() / fmt::format("{}{}", period_prefix, epoch_ms(period_end)) /
         fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<std::string> read_label(const Path& label) {
  std::error_code error;
  const Path name = read_symlink(label, error);
  if (!error) return name.string();
  if (error == std::errc::no_such_file_or_directory) return std::nullopt;
  throw std::system_error{error, "Cannot read " + label.string()};
}

// The name itself or, if a file is in the way of its folders, a name that needs none.
std::string make_folders_for(const Path& root, const Path& name) {
  std::error_code error;
  create_directories((root / name).parent_path(), error);
  if (!error) return name;
  if (error == std::errc::not_a_directory || error == std::errc::file_exists)
    return name.filename();
  throw std::system_error{error, "Cannot make a folder for " + (root / name).string()};
}

}  // namespace

std::optional<std::string> Shelf::open_file(const Turn& turn, const std::string& name,
                                            WallTime period_end) const {
  return read_label(label_of(turn, name, period_end));
}

// The label comes first, so that after a crash at any point this can simply be done again.
void Shelf::add(const Turn& turn, const Path& draft, const std::string& name, WallTime period_end,
                std::set<Path>& touched) const {
  const Path label = label_of(turn, name, period_end);
  create_directory(label.parent_path());
  if (const auto before = read_label(label); before && size_of(folder_ / *before)) {
    fs::rename(label, next_closed());
  }
  const std::string wanted = make_folders_for(folder_, name);
  std::string chosen;
  do {
    chosen = free_name(wanted);
    fs::remove(label);
    fs::create_symlink(chosen, label);
  } while (!rename_unless_taken(draft, folder_ / chosen));

  touched.insert({label.parent_path(), folder_});
  for (Path parent = Path{chosen}.parent_path(); !parent.empty(); parent = parent.parent_path()) {
    touched.insert(folder_ / parent);
  }
}

// By doubling and halving, since thousands can be taken.
std::string Shelf::free_name(const std::string& name) const {
  const auto is_taken = [&](std::uint64_t counter) {
    return exists(symlink_status(folder_ / log_lines::with_counter(name, counter)));
  };
  std::uint64_t taken = 0;
  std::uint64_t free = 0;
  while (is_taken(free)) taken = std::exchange(free, 2 * free + 1);
  while (free > taken + 1) {
    const std::uint64_t middle = (taken + free) / 2;
    (is_taken(middle) ? taken : free) = middle;
  }
  return log_lines::with_counter(name, free);
}

Path Shelf::next_closed() const {
  const auto now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  create_directory(closed_);
  return closed_ / fmt::format("{:015}-{}", epoch_ms(now), random_id());
}

void Shelf::close_periods(const Turn& turn, WallTime ended_by) const {
  for (const std::string& name : names_in(turn.folder())) {
    if (!name.starts_with(period_prefix)) continue;
    if (parse_number(name.substr(period_prefix.size())) <= epoch_ms(ended_by)) {
      fs::rename(turn.folder() / name, next_closed());
    }
  }
}

void Shelf::each_closed(WallTime closed_by,
                        const std::function<bool(const ClosedFile&)>& visit) const {
  const auto visit_label = [&visit](const Path& label) {
    const auto name = read_label(label);
    return !name || visit({*name, label});
  };
  // Each is one label, or a period's folder of them.
  std::vector<std::string> entries = names_in(closed_);
  std::ranges::sort(entries);
  for (const std::string& entry : entries) {
    if (parse_number(entry.substr(0, entry.find('-'))) > epoch_ms(closed_by)) return;
    const Path path = closed_ / entry;
    if (is_symlink(path)) {
      if (!visit_label(path)) return;
      continue;
    }
    std::error_code gone;
    for (const auto& label : fs::directory_iterator{path, gone}) {
      if (!visit_label(label.path())) return;
    }
    ::rmdir(path.c_str());
  }
}

std::optional<Descriptor> Shelf::open(const ClosedFile& file) const {
  auto opened = Descriptor::if_exists(folder_ / file.name, O_RDONLY);
  // Without the label, the name can be a new file's by now.
  if (!is_symlink(file.label)) return std::nullopt;
  return opened;
}

void Shelf::remove(const ClosedFile& file) const {
  if (!fs::remove(file.label)) return;
  fs::remove(folder_ / file.name);
  Path parent = Path{file.name}.parent_path();
  while (!parent.empty() && ::rmdir((folder_ / parent).c_str()) == 0) parent = parent.parent_path();
}

void Shelf::forget(const ClosedFile& file) { fs::remove(file.label); }

}  // namespace crosstalk::log_files
