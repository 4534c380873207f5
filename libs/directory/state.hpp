#pragma once

#include <atomic>
#include <mutex>

#include "adstxt/index.hpp"
#include "directory/copy.hpp"
#include "directory/database.hpp"
#include "directory/directory.hpp"

namespace crosstalk::adstxt {

// Makes the folder and keeps other writers out of it, until this process ends in any way.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

struct Directory::State {
  State(const std::filesystem::path& folder, Mode mode);

  // Shows lookups a copy that is stored.
  void install(const Source& source, const Fetch& fetch, std::string_view content,
               std::string_view declarations);

  std::unique_ptr<FolderLock> lock;
  std::mutex turn;
  Database database;
  Index index;
  Certifications certifications;
  std::size_t certifications_stored = 0;
  std::atomic<std::uint64_t> sequence = 0;

 private:
  void check_version(Mode mode);
  void load();
};

}  // namespace crosstalk::adstxt
