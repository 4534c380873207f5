#include "log_files/turns.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <thread>

#include "core/random_id.hpp"

namespace crosstalk::log_files {

void Turn::confirm() const {
  if (!exists(folder_)) throw std::runtime_error{"Another logger took over during a write"};
}

void Turn::discard(const std::string& name) const {
  // The rename is what shuts out others; remove_all does not go by the path at each step.
  const Path junk = folder_ / ("draft-" + random_id());
  std::filesystem::rename(folder_ / name, junk);
  remove_all(junk);
}

Turn Turns::take() {
  create_directories(home_);
  Descriptor lock = wait_in_line();
  if (last_.empty() || !exists(last_)) {
    if (!exists(home_ / "turn")) found();
    const std::vector<std::string> names = names_in(home_ / "turn");
    if (names.size() != 1) {
      throw std::runtime_error{(home_ / "turn").string() + " must hold exactly one folder"};
    }
    last_ = home_ / "turn" / random_id();
    std::filesystem::rename(home_ / "turn" / names.front(), last_);
  }
  Turn turn{std::move(lock), last_};
  // First of all: a draft's owner may have been stopped within the call that commits it.
  for (const std::string& name : names_in(last_)) {
    if (name.starts_with("draft-")) turn.discard(name);
  }
  return turn;
}

Descriptor Turns::wait_in_line() const {
  constexpr Duration pause = 2ms;
  const Path path = home_ / "lock";
  for (Duration waited{};; waited += pause) {
    if (waited >= patience_) remove(path);  // So that nobody waits for its holder again.
    Descriptor lock{path, O_RDWR | O_CREAT};
    if (lock.lock(LOCK_EX | LOCK_NB)) return lock;
    std::this_thread::sleep_for(pause);
  }
}

// In one step, which fails for all but the first logger to try.
void Turns::found() const {
  const Path draft = home_ / random_id();
  create_directories(draft / "first");
  const bool renamed = std::rename(draft.c_str(), (home_ / "turn").c_str()) == 0;
  check(renamed || errno == ENOTEMPTY || errno == EEXIST, "create", home_ / "turn");
  remove_all(draft);
  settle(home_, {home_ / "turn", home_, home_.parent_path(), home_.parent_path().parent_path()});
}

}  // namespace crosstalk::log_files
