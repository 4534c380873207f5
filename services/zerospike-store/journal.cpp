#include "journal.hpp"

#include <stdexcept>
#include <utility>

namespace crosstalk::store {
namespace {

using Replacement = BackgroundFile::Replacement;

constexpr std::size_t write_bytes = 256 << 10;
constexpr Duration sync_period = 1s;
constexpr std::size_t waste_bytes_tolerated = 8 << 20;
constexpr std::size_t copy_backlog_bytes_max = 8 << 20;
constexpr std::size_t restored_together = 32;
constexpr Duration rewrite_retry_delay = 2s;

// On a file of its own, since a rewrite replaces the main one.
File lock_beside(const std::filesystem::path& path) {
  File lock = File::open(with_suffix(path, ".lock"));
  if (!lock.try_lock()) {
    throw std::runtime_error{fmt::format(
        "Another store is using {}. Stop it, or give this one its own store.file.", path.string())};
  }
  return lock;
}

// More than a torn record goes if the damage is in the middle, so the bytes are set aside.
void set_aside(const std::filesystem::path& path, std::string_view tail) {
  const auto aside = with_suffix(path, ".cut");
  log::warn("The last {} bytes of {} are torn or damaged. Moving them to {}", tail.size(),
            path.string(), aside.string());
  try {
    File::open_empty(aside).append(tail);
  } catch (const std::system_error& failure) {  // A full disk may be what tore the file.
    log::warn("{}", failure.what());
  }
}

// In batches, so that the waits for memory overlap. Gives the number of sound bytes.
std::size_t restore(const std::filesystem::path& path, std::string_view contents, Keyspace& keys,
                    WallTime now) {
  std::vector<Record> batch;
  std::vector<std::string_view> names;
  const auto apply = [&] {
    keys.prefetch(names);
    for (const Record& record : batch) keys.restore(record, now);
    batch.clear();
    names.clear();
  };
  const std::size_t sound = read_records(path.string(), contents, [&](const Record& record) {
    batch.push_back(record);
    names.push_back(record.key);
    if (batch.size() == restored_together) apply();
  });
  apply();
  return sound;
}

}  // namespace

Journal::Journal(Loop& loop, Metrics& metrics, std::filesystem::path path, Keyspace& keys)
    : path_{std::move(path)},
      keys_{keys},
      lock_{lock_beside(path_)},
      copy_timer_{loop},
      file_bytes_{metrics.gauge("store_file_bytes", "The size of the store's file.")},
      failing_{metrics.gauge("store_saving_failed", "1 while writes do not reach the file.")},
      rewrites_{metrics.counter("store_compactions_total", "Rewrites of the store's file.")} {
  load(keys);
}

Journal::~Journal() {
  flush();
  file_->sync();
  if (rewrite_) rewrite_->sync();
}

void Journal::load(Keyspace& keys) {
  File file = File::open(path_);
  const WallTime now = read_clocks().wall;
  std::size_t sound = 0;
  file.read([&](std::string_view contents) {
    sound = restore(path_, contents, keys, now);
    if (sound < contents.size()) set_aside(path_, contents.substr(sound));
  });
  file.truncate(sound);
  std::filesystem::remove(with_suffix(path_, ".new"));
  file_ = std::make_unique<BackgroundFile>(disk_, std::move(file), sound);
  if (sound == 0) append(file_header);
  flush();
  log::info("Loaded {} keys from {}", keys.size(), path_.string());
}

void Journal::append(std::string_view encoded_record) {
  if (unwritten_.size() + encoded_record.size() > write_bytes) {
    flush();
    unwritten_.reserve(write_bytes);
  }
  unwritten_ += encoded_record;
}

void Journal::flush() {
  if (unwritten_.empty()) return;
  const auto bytes = std::make_shared<const std::string>(std::exchange(unwritten_, {}));
  file_->append(bytes);
  if (rewrite_) rewrite_->append(bytes);
}

void Journal::tick(SteadyTime now) {
  flush();
  if (now >= sync_due_) {
    sync_due_ = now + sync_period;
    file_->sync();
    if (rewrite_) rewrite_->sync();
  }
  if (rewrite_) settle_rewrite(now);

  const std::string failure = file_->failure();
  failure.empty() ? outage_.recovered() : outage_.failed(failure);
  const bool wasteful = file_->size() > 2 * keys_.encoded_bytes() + waste_bytes_tolerated;
  if ((wasteful || !failure.empty()) && !rewrite_ && now >= no_rewrite_before_) begin_rewrite();
  failing_.Set(failure.empty() ? 0 : 1);
  file_bytes_.Set(static_cast<double>(file_->size()));
}

void Journal::begin_rewrite() {
  rewrite_ = std::make_unique<BackgroundFile>(disk_, with_suffix(path_, ".new"));
  rewrite_->append(std::make_shared<const std::string>(file_header));
  next_shard_ = 0;
  copy_some_keys();
}

void Journal::copy_some_keys() {
  if (disk_.backlog_bytes > copy_backlog_bytes_max) {
    return copy_timer_.after(5ms, [this] { copy_some_keys(); });
  }
  const WallTime now = read_clocks().wall;
  std::string copied;
  while (next_shard_ < Keyspace::shard_count && copied.size() < write_bytes) {
    keys_.visit_shard(next_shard_++, now,
                      [&](const Record&, std::string_view encoded) { copied += encoded; });
  }
  rewrite_->append(std::make_shared<const std::string>(std::move(copied)));
  if (next_shard_ < Keyspace::shard_count) {
    return copy_timer_.after(0ms, [this] { copy_some_keys(); });
  }
  flush();
  rewrite_->replace(path_);
}

void Journal::settle_rewrite(SteadyTime now) {
  const Replacement replacement = rewrite_->replacement();
  if (replacement == Replacement::done) {
    file_ = std::move(rewrite_);
    rewrites_.Increment();
    rewrite_outage_.recovered();
  } else if (replacement != Replacement::under_way && !rewrite_->failure().empty()) {
    rewrite_outage_.failed(rewrite_->failure());
    copy_timer_.cancel();
    rewrite_.reset();
    no_rewrite_before_ = now + rewrite_retry_delay;
  }
}

}  // namespace crosstalk::store
