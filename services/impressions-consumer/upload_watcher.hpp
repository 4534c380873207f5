#pragma once

#include <atomic>
#include <optional>

#include "daemon/daemon.hpp"
#include "kafka/cluster.hpp"
#include "uploads/folder.hpp"
#include "uploads/name.hpp"
#include "uploads/reader.hpp"
#include "uploads/settings.hpp"

namespace crosstalk::consumer {

struct UploadSettings {
  kafka::Settings kafka;
  uploads::Counting counting;
  uploads::Folders folders;
  Duration interval;
  Duration patience;  // With a file that stays unfinished.

  // Nothing if no upload folder is set.
  static std::optional<UploadSettings> read(Config& config);
};

// Sends the counts of uploaded Parquet files to Kafka, oldest first, and moves each file on once
// its own counts are stored. Every count names its file, so one that is sent twice is summed once.
class UploadWatcher : public Service {
 public:
  UploadWatcher(Host& host, UploadSettings settings);
  ~UploadWatcher() override { stopping_ = true; }

  // Wins are counted whatever becomes of uploads, so their troubles are only in /uploads.
  std::vector<std::string> problems() const override { return {}; }

 private:
  struct Candidate {
    uploads::Name name;
    uploads::Upload upload;
  };

  struct Status {
    std::size_t waiting = 0;  // Files.
    std::string failure;
  };

  void start_pass();
  // These run on the worker.
  std::size_t pass();
  std::vector<Candidate> choose(const uploads::Folder& folder, WallTime now);
  void send(const uploads::Name& name, const uploads::Reading& reading);
  void set_aside(const uploads::Folder& folder, const uploads::Upload& upload,
                 std::string_view reason);

  Loop& loop_;
  const UploadSettings settings_;
  prometheus::Counter& files_counted_;
  prometheus::Counter& files_set_aside_;
  prometheus::Counter& rows_sent_;
  prometheus::Gauge& files_waiting_;
  prometheus::Gauge& failing_;
  Status status_;
  log::Outage fault_{"Counting uploads"};
  Timer next_pass_{loop_};

  std::atomic<bool> stopping_ = false;
  std::optional<kafka::Cluster> cluster_;  // The worker's, while there are files.
  Worker worker_;
};

}  // namespace crosstalk::consumer
