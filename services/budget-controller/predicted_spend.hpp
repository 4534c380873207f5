#pragma once

#include "ad_group_keeper.hpp"
#include "kafka/reader.hpp"

namespace crosstalk::controller {

// Reads the windows of insertions, and reserves what others than our gates have published.
// It must end when the keeper's bank does.
class PredictedSpend {
 public:
  PredictedSpend(Host& host, const Settings& settings, AdGroupKeeper& keeper);

 private:
  void resume(const std::vector<std::int32_t>& partitions);
  void read();
  // Gives the label of what became of it.
  std::string take(const kafka::Event& window);

  Metrics& metrics_;
  const std::string topic_;
  AdGroupKeeper& keeper_;
  Timer next_read_;
  kafka::Reader reader_;
};

}  // namespace crosstalk::controller
