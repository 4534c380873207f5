#include "file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

namespace crosstalk::store {

using std::filesystem::path;

File File::open(const path& path) { return {path, O_RDWR | O_APPEND | O_CREAT}; }
File File::open_empty(const path& path) { return {path, O_RDWR | O_APPEND | O_CREAT | O_TRUNC}; }

File::File(path path, int flags)
    : path_{std::move(path)}, descriptor_{::open(path_.c_str(), flags | O_CLOEXEC, 0600)} {
  check(descriptor_ >= 0, "open");
}

File::File(File&& other) noexcept
    : path_{std::move(other.path_)}, descriptor_{std::exchange(other.descriptor_, -1)} {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool File::try_lock() {
  const bool locked = ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
  check(locked || errno == EWOULDBLOCK, "lock");
  return locked;
}

void File::read(const std::function<void(std::string_view)>& use) const {
  const std::size_t size = std::filesystem::file_size(path_);
  if (size == 0) return use({});
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  check(start != MAP_FAILED, "read");
  const std::shared_ptr<void> mapping{start, [size](void* mapped) { ::munmap(mapped, size); }};
  use({static_cast<const char*>(start), size});
}

void File::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR, "write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void File::truncate(std::size_t size) {
  check(::ftruncate(descriptor_, static_cast<off_t>(size)) == 0, "shorten");
}

void File::sync() { check(::fdatasync(descriptor_) == 0, "sync"); }

void File::replace(const path& path) {
  sync();
  File folder{path.parent_path(), O_RDONLY | O_DIRECTORY};
  check(::rename(path_.c_str(), path.c_str()) == 0, "rename");
  // The caller must not take a rename that is done for one that failed.
  static_cast<void>(::fsync(folder.descriptor_));
}

void File::check(bool succeeded, std::string_view action) const {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error{error, std::generic_category(),
                          fmt::format("Cannot {} {}", action, path_.string())};
}

path with_suffix(path path, std::string_view suffix) { return path += suffix; }

}  // namespace crosstalk::store
