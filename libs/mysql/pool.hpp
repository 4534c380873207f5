#pragma once

#include <algorithm>
#include <list>

#include "mysql/background.hpp"

namespace crosstalk::mysql {

// Background connections for independent work, so that one slow statement holds up no other. Each
// is opened only when all the others are busy.
class Pool {
 public:
  Pool(Loop& loop, const Login& login, Duration patience = 5s)
      : loop_{loop}, login_{login}, patience_{patience} {}

  // As Background::run, but in no set order. With too much waiting, `done` gets a fault at once.
  void run(std::function<void(Connection&)> work,
           std::function<void(const Background::Fault&)> done) {
    auto idlest = std::ranges::min_element(members_, {}, &Background::pending);
    if (members_.size() < size_max && (members_.empty() || idlest->pending() > 0)) {
      idlest = members_.emplace(members_.end(), loop_, login_, patience_);
    }
    if (idlest->pending() >= pending_max) return done("Too many requests are waiting for MySQL");
    idlest->run(std::move(work), std::move(done));
  }

 private:
  static constexpr std::size_t size_max = 16;
  static constexpr int pending_max = 32;

  Loop& loop_;
  Login login_;
  Duration patience_;
  std::list<Background> members_;
};

}  // namespace crosstalk::mysql
