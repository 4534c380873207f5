#include "background_file.hpp"

#include <mutex>
#include <optional>

namespace crosstalk::store {
namespace {

constexpr std::size_t backlog_bytes_max = std::size_t{256} << 20;

}  // namespace

struct BackgroundFile::Shared {
  template <typename Step>
  bool attempt(Step step) {
    if (!failure().empty()) return false;
    try {
      step();
      return true;
    } catch (const std::system_error& error) {
      fail(error.what());
      return false;
    }
  }

  void fail(std::string_view cause) {
    const std::scoped_lock lock{mutex};
    if (first_failure.empty()) first_failure = cause;
  }

  std::string failure() {
    const std::scoped_lock lock{mutex};
    return first_failure;
  }

  std::optional<File> file;
  std::atomic<bool> sync_waiting = false;
  std::atomic<Replacement> replacement = Replacement::not_asked;
  std::mutex mutex;
  std::string first_failure;
};

BackgroundFile::BackgroundFile(Disk& disk, File file, std::size_t size)
    : disk_{disk}, shared_{std::make_shared<Shared>()}, size_{size} {
  shared_->file.emplace(std::move(file));
}

BackgroundFile::BackgroundFile(Disk& disk, const std::filesystem::path& draft)
    : disk_{disk}, shared_{std::make_shared<Shared>()}, draft_{draft} {
  disk_.writer.post([shared = shared_, draft] {
    shared->attempt([&] { shared->file.emplace(File::open_empty(draft)); });
  });
}

BackgroundFile::~BackgroundFile() {
  const Replacement outcome = replacement();
  if (!draft_.empty() && (outcome == Replacement::not_asked || outcome == Replacement::failed)) {
    disk_.writer.post([draft = draft_] {
      std::error_code ignored;  // It may never have been made.
      std::filesystem::remove(draft, ignored);
    });
  }
  // Closing a large file that has lost its name takes long.
  after_writes([shared = shared_] { shared->file.reset(); });
}

void BackgroundFile::append(std::shared_ptr<const std::string> bytes) {
  if (disk_.backlog_bytes > backlog_bytes_max) return shared_->fail("The disk cannot keep up");
  size_ += bytes->size();
  disk_.backlog_bytes += bytes->size();
  disk_.writer.post([&disk = disk_, shared = shared_, bytes = std::move(bytes)] {
    shared->attempt([&] { shared->file->append(*bytes); });
    disk.backlog_bytes -= bytes->size();
  });
}

void BackgroundFile::sync() {
  if (size_ == size_at_last_sync_ || shared_->sync_waiting.exchange(true)) return;
  size_at_last_sync_ = size_;
  after_writes([shared = shared_] {
    shared->sync_waiting = false;
    shared->attempt([&] { shared->file->sync(); });
  });
}

void BackgroundFile::replace(const std::filesystem::path& path) {
  shared_->replacement = Replacement::under_way;
  after_writes([shared = shared_, path] {
    const bool done = shared->attempt([&] { shared->file->replace(path); });
    shared->replacement = done ? Replacement::done : Replacement::failed;
  });
}

BackgroundFile::Replacement BackgroundFile::replacement() const { return shared_->replacement; }
std::string BackgroundFile::failure() const { return shared_->failure(); }

void BackgroundFile::after_writes(Task task) {
  disk_.writer.post([&disk = disk_, task = std::move(task)] { disk.syncer.post(task); });
}

}  // namespace crosstalk::store
