#pragma once

#include <map>
#include <optional>

#include "daemon/daemon.hpp"
#include "job.hpp"
#include "open_windows.hpp"
#include "results.hpp"
#include "tally.hpp"

namespace crosstalk::aggregator {

// Runs a job on the partitions that the group gives us. Results and checkpoints are stored in one
// transaction, so its answer to any doubt is to drop its sums and go back to the checkpoints.
class Stage : public Service {
 public:
  Stage(Host& host, Job job);

  std::vector<std::string> problems() const override;

 private:
  struct Share {
    windows::Tumbler tumbler;
    windows::Checkpoint stored;
    std::int64_t expected_offset = -1;  // Of the first record, until one has come.
    bool at_end = false;
    SteadyTime heard_at;
    SteadyTime closed_at;
    std::int64_t last_offset = -1;
  };

  void join();
  void forget();
  void recall();
  void place(const kafka::Bookmarks& bookmarks);
  void start_over(std::string_view cause);

  void read();
  void take(Share& share, const kafka::Event& event, Now now);
  void tick();
  void store(bool even_unchanged);
  http::Response describe() const;

  Loop& loop_;
  const Job job_;
  Tally tally_;
  log::Outage fault_{"Summing " + job_.input.name};

  std::vector<kafka::Partition> assigned_;
  std::map<std::int32_t, Share> shares_;
  bool placed_ = false;
  std::uint64_t round_ = 0;  // Answers from an earlier round are about sums that are gone.
  bool storing_ = false;
  bool is_busy_ = false;  // Then the next tick is soon.
  SteadyTime stored_at_;

  Timer retry_{loop_};
  Timer next_read_{loop_};
  Timer ticker_{loop_};
  std::optional<kafka::GroupReader> reader_;  // Once the topics exist.
  Results results_{loop_, job_};
};

}  // namespace crosstalk::aggregator
