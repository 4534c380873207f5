#pragma once

#include <optional>

#include "kafka/handle.hpp"
#include "loop/loop.hpp"

namespace crosstalk::kafka {

// For this library's own sources: runs a task on the loop when a queue stops being empty.
class Doorbell {
 public:
  // It must end before the queue's handle.
  Doorbell(Loop& loop, Queue queue, Task on_ring);
  Doorbell(const Doorbell&) = delete;
  ~Doorbell();

  rd_kafka_queue_t* queue() const { return queue_.get(); }

 private:
  Queue queue_;
  int descriptor_;
  std::optional<Watch> watch_;
};

}  // namespace crosstalk::kafka
