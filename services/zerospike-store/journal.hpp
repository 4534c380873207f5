#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "background_file.hpp"
#include "daemon/metrics.hpp"
#include "log/log.hpp"
#include "loop/loop.hpp"
#include "store/keyspace.hpp"

namespace crosstalk::store {

// Keeps the keyspace in a file: each change is appended, and the file is written anew once it is
// mostly waste, or after a failure. Use it on the loop's thread, which it never makes wait.
class Journal {
 public:
  // Loads `keys`. Throws if the file is another program's, or in use by another store.
  Journal(Loop& loop, Metrics& metrics, std::filesystem::path path, Keyspace& keys);
  // Waits until everything is on the disk.
  ~Journal();

  void append(std::string_view encoded_record);
  // What a kill loses is what was appended since the last call.
  void tick(SteadyTime now);

 private:
  void load(Keyspace& keys);
  void flush();
  void begin_rewrite();
  void copy_some_keys();
  void settle_rewrite(SteadyTime now);

  std::filesystem::path path_;
  const Keyspace& keys_;
  File lock_;
  Disk disk_;
  std::unique_ptr<BackgroundFile> file_;
  std::string unwritten_;
  SteadyTime sync_due_;

  // Until it has replaced the file it gets every change too, between the shards copied into it.
  std::unique_ptr<BackgroundFile> rewrite_;
  std::size_t next_shard_ = 0;
  SteadyTime no_rewrite_before_;
  Timer copy_timer_;

  log::Outage outage_{"Saving keys"};
  log::Outage rewrite_outage_{"Compaction"};
  prometheus::Gauge& file_bytes_;
  prometheus::Gauge& failing_;
  prometheus::Counter& rewrites_;
};

}  // namespace crosstalk::store
