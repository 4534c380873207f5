#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string_view>

namespace crosstalk::store {

// An open file. Every call may block, and throws std::system_error with the file's name.
class File {
 public:
  // Each creates a missing file, for its owner only.
  static File open(const std::filesystem::path& path);
  static File open_empty(const std::filesystem::path& path);

  File(File&& other) noexcept;
  ~File();

  // False if another process has it. The lock ends with this one, however it ends.
  bool try_lock();
  void read(const std::function<void(std::string_view contents)>& use) const;
  void append(std::string_view bytes);
  void truncate(std::size_t size);
  void sync();
  // Takes that name, so that even after a power cut it is either the old file or all of this one.
  void replace(const std::filesystem::path& path);

 private:
  File(std::filesystem::path path, int flags);
  void check(bool succeeded, std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
};

std::filesystem::path with_suffix(std::filesystem::path path, std::string_view suffix);

}  // namespace crosstalk::store
