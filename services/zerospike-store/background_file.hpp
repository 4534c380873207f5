#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <string>

#include "file.hpp"
#include "loop/loop.hpp"

namespace crosstalk::store {

// Syncs have a thread of their own: behind a slow one, writes would not survive a kill.
struct Disk {
  std::atomic<std::size_t> backlog_bytes = 0;
  Worker syncer;
  Worker writer;  // Last, so that it ends first: it hands work to the syncer.
};

// A file that is appended to without ever waiting. The disk does the calls in order. After a
// failure it writes nothing more, so that the file is always a prefix of what was appended.
class BackgroundFile {
 public:
  BackgroundFile(Disk& disk, File file, std::size_t size);
  // A new file, which is removed again unless it comes to replace another.
  BackgroundFile(Disk& disk, const std::filesystem::path& draft);
  ~BackgroundFile();

  void append(std::shared_ptr<const std::string> bytes);
  void sync();
  void replace(const std::filesystem::path& path);

  enum class Replacement { not_asked, under_way, done, failed };
  Replacement replacement() const;
  std::string failure() const;  // Empty if there is none.
  std::size_t size() const { return size_; }

 private:
  struct Shared;
  void after_writes(Task task);

  Disk& disk_;
  std::shared_ptr<Shared> shared_;
  std::filesystem::path draft_;
  std::size_t size_ = 0;
  std::size_t size_at_last_sync_ = 0;
};

}  // namespace crosstalk::store
