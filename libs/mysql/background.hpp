#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "loop/loop.hpp"
#include "mysql/connection.hpp"
#include "mysql/migrate.hpp"

namespace crosstalk::mysql {

// A connection on a thread of its own, so that a slow server never blocks the loop.
class Background {
 public:
  // The cause, if the work threw.
  using Fault = std::optional<std::string>;

  Background(Loop& loop, Login login, Duration patience = 5s)
      : loop_{loop}, connection_{std::move(login), patience} {}

  ~Background() { abandoned_ = true; }  // Work that has not begun is dropped.

  // Runs `work` on that thread, after all earlier work, and then `done` on the loop. Tables of a
  // newer format end the loop instead.
  void run(std::function<void(Connection&)> work, std::function<void(const Fault&)> done) {
    ++pending_;
    worker_.post([this, work = std::move(work), done = std::move(done)]() mutable {
      if (abandoned_) return;
      Fault fault;
      try {
        work(connection_);
      } catch (const NewerFormat&) {
        return loop_.post([fatal = std::current_exception()] { std::rethrow_exception(fatal); });
      } catch (const std::exception& failure) {
        fault = failure.what();
      }
      // `work` goes along, so that whatever it holds is released on the loop.
      loop_.post([this, work = std::move(work), done = std::move(done), fault] {
        --pending_;
        done(fault);
      });
    });
  }

  int pending() const { return pending_; }

 private:
  Loop& loop_;
  int pending_ = 0;
  std::atomic<bool> abandoned_ = false;
  Connection connection_;
  Worker worker_;
};

}  // namespace crosstalk::mysql
