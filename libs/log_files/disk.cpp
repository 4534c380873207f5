#include "log_files/disk.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

namespace crosstalk::log_files {
namespace {

// With more, one call for the whole file system is quicker, though it writes others' data too.
constexpr std::size_t single_syncs_max = 32;

int open_file(const Path& path, int flags) { return ::open(path.c_str(), flags | O_CLOEXEC, 0644); }

}  // namespace

void check(bool succeeded, std::string_view action, const Path& path) {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error{cause, std::generic_category(),
                          fmt::format("Cannot {} {}", action, path.string())};
}

Descriptor::Descriptor(Path path, int flags)
    : path_{std::move(path)}, number_{open_file(path_, flags)} {
  check(number_ >= 0, "open", path_);
}

std::optional<Descriptor> Descriptor::if_exists(Path path, int flags) {
  const int number = open_file(path, flags);
  if (number < 0 && errno == ENOENT) return std::nullopt;
  check(number >= 0, "open", path);
  return Descriptor{number, std::move(path)};
}

Descriptor::Descriptor(Descriptor&& other) noexcept
    : path_{std::move(other.path_)}, number_{std::exchange(other.number_, -1)} {}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::int64_t Descriptor::size() const {
  struct stat status{};
  check(::fstat(number_, &status) == 0, "measure", path_);
  return status.st_size;
}

std::string Descriptor::read(std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t count = ::read(number_, &bytes[filled], size - filled);
    check(count >= 0 || errno == EINTR, "read", path_);
    if (count == 0) break;
    if (count > 0) filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

void Descriptor::write_at(std::int64_t offset, std::string_view bytes) const {
  if (bytes.empty()) return;
  const auto size = static_cast<off_t>(bytes.size());
  check(::fallocate(number_, FALLOC_FL_KEEP_SIZE, offset, size) == 0 ||
            (errno != ENOSPC && errno != EDQUOT),
        "write", path_);
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(number_, bytes.data(), bytes.size(), offset);
    check(count >= 0 || errno == EINTR, "write", path_);
    if (count < 0) continue;
    bytes.remove_prefix(count);
    offset += count;
  }
}

bool Descriptor::lock(int operation) const {
  while (::flock(number_, operation) != 0) {
    if (errno == EWOULDBLOCK) return false;
    // Locks only save waiting and repeated work, so a file system may lack them.
    if (errno != EINTR) break;
  }
  return true;
}

void write_file(const Path& path, std::string_view bytes) {
  Descriptor{path, O_WRONLY | O_CREAT | O_TRUNC}.write_at(0, bytes);
}

std::optional<std::string> read_file(const Path& path) {
  const auto file = Descriptor::if_exists(path, O_RDONLY);
  return file ? std::optional{file->read(file->size())} : std::nullopt;
}

std::optional<std::int64_t> size_of(const Path& path) {
  struct stat status{};
  const bool found = ::stat(path.c_str(), &status) == 0;
  check(found || errno == ENOENT || errno == ENOTDIR, "measure", path);
  return found && S_ISREG(status.st_mode) ? std::optional{status.st_size} : std::nullopt;
}

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator{folder, error}) {
    names.push_back(entry.path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw std::system_error{error, "Cannot list " + folder.string()};
  }
  return names;
}

bool rename_unless_taken(const Path& from, const Path& to) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  if (errno == EEXIST) return false;
  check(errno == EINVAL || errno == ENOSYS, "create", to);  // NFS does not know the flag.
  if (exists(to)) return false;
  std::filesystem::rename(from, to);
  return true;
}

void settle(const Path& root, const std::set<Path>& paths) {
  if (paths.size() > single_syncs_max) {
    check(::syncfs(Descriptor{root, O_RDONLY}.number()) == 0, "sync", root);
    return;
  }
  for (const Path& path : paths) {
    const auto file = Descriptor::if_exists(path, O_RDONLY);
    check(!file || ::fsync(file->number()) == 0 || errno == EINVAL, "sync", path);
  }
}

}  // namespace crosstalk::log_files
