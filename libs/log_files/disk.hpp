#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// The data logger's files. Calls block, and throw std::system_error with the file's name.
namespace crosstalk::log_files {

using Path = std::filesystem::path;

class Descriptor {
 public:
  Descriptor(Path path, int flags);
  // Nothing if there is no such file.
  static std::optional<Descriptor> if_exists(Path path, int flags);
  Descriptor(Descriptor&& other) noexcept;
  ~Descriptor();

  int number() const { return number_; }
  std::int64_t size() const;
  // Up to `size` bytes, from where the last call ended.
  std::string read(std::size_t size) const;
  // Reserves the space first, so that a full disk takes all of it or none.
  void write_at(std::int64_t offset, std::string_view bytes) const;
  // Takes an flock(2) operation. False if it was not to wait, and somebody else has the lock.
  bool lock(int operation) const;

 private:
  Descriptor(int number, Path path) : path_{std::move(path)}, number_{number} {}

  Path path_;
  int number_;
};

void check(bool succeeded, std::string_view action, const Path& path);

void write_file(const Path& path, std::string_view bytes);
std::optional<std::string> read_file(const Path& path);
// Nothing unless it is a regular file.
std::optional<std::int64_t> size_of(const Path& path);
// A folder that is gone is empty.
std::vector<std::string> names_in(const Path& folder);
// False if `to` exists.
bool rename_unless_taken(const Path& from, const Path& to);

// Makes these files and folders, all on the file system of `root`, outlast a power cut.
void settle(const Path& root, const std::set<Path>& paths);

}  // namespace crosstalk::log_files
