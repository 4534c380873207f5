#include "uploads/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <system_error>

#include "daemon/file.hpp"
#include "uploads/name.hpp"

namespace crosstalk::uploads {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kept_name_size_max = 200;  // Leaves room for our endings.

std::optional<WallTime> change_time_of(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return from_epoch_ms(status.st_ctim.tv_sec * 1000 + status.st_ctim.tv_nsec / 1'000'000);
}

void move(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (!error) return;
  if (error != std::errc::cross_device_link) throw fs::filesystem_error{"move", from, to, error};
  const fs::path partial = to.parent_path() / ".moving";
  fs::copy_file(from, partial, fs::copy_options::overwrite_existing);
  fs::rename(partial, to);
  fs::remove(from);
}

int open_made(const Folders& folders) {
  for (const fs::path& folder : {folders.uploads, folders.processed, folders.rejected}) {
    fs::create_directories(folder);
  }
  const int descriptor = open(folders.uploads.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor >= 0) return descriptor;
  throw fs::filesystem_error{"open", folders.uploads, {errno, std::generic_category()}};
}

}  // namespace

// Where a file system has no such locks, the aggregator still drops what two watchers both send.
Folder::Folder(const Folders& folders)
    : folders_{folders},
      descriptor_{open_made(folders)},
      is_ours_{flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK} {}

Folder::~Folder() { close(descriptor_); }

std::vector<Upload> Folder::list() const {
  std::vector<Upload> uploads;
  for (const fs::directory_entry& entry : fs::directory_iterator{folders_.uploads}) {
    std::string name = entry.path().filename();
    if (is_temporary(name)) continue;
    if (const auto changed_at = change_time_of(entry.path())) {
      uploads.push_back({std::move(name), *changed_at});
    }
  }
  return uploads;
}

bool Folder::is_unchanged(const Upload& upload) const {
  return change_time_of(folders_.uploads / upload.name) == upload.changed_at;
}

bool Folder::was_processed(const Upload& upload) const {
  return fs::exists(folders_.processed / upload.name);
}

void Folder::move_on(const Upload& upload) const {
  move(folders_.uploads / upload.name, folders_.processed / upload.name);
}

void Folder::set_aside(const Upload& upload, std::string_view reason) const {
  const std::string name = upload.name.substr(0, kept_name_size_max);
  fs::path place = folders_.rejected / name;
  for (int copy = 2; fs::exists(fs::symlink_status(place)); ++copy) {
    place = folders_.rejected / fmt::format("{}.{}", name, copy);
  }
  const std::string note = place.string() + ".reason.txt";
  replace_file(note, fmt::format("{}\n", reason));
  fs::permissions(note, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
  move(folders_.uploads / upload.name, place);
}

}  // namespace crosstalk::uploads
