#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/time.hpp"

namespace crosstalk::crawler {

// Sleeps, unless the thread is told to stop.
inline void pause_for(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, duration, [] { return false; });
}

}  // namespace crosstalk::crawler
