#include "kafka/doorbell.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>

namespace crosstalk::kafka {

Doorbell::Doorbell(Loop& loop, Queue queue, Task on_ring)
    : queue_{std::move(queue)}, descriptor_{eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)} {
  if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "eventfd"};
  const eventfd_t ring = 1;
  rd_kafka_queue_io_event_enable(queue_.get(), descriptor_, &ring, sizeof ring);
  // What is queued already would not ring, and would keep all later arrivals from ringing.
  if (rd_kafka_queue_length(queue_.get()) > 0) eventfd_write(descriptor_, ring);
  watch_.emplace(loop, descriptor_, [this, on_ring = std::move(on_ring)] {
    eventfd_t rings = 0;
    eventfd_read(descriptor_, &rings);
    on_ring();
  });
}

Doorbell::~Doorbell() {
  rd_kafka_queue_io_event_enable(queue_.get(), -1, nullptr, 0);
  watch_.reset();
  close(descriptor_);
}

}  // namespace crosstalk::kafka
