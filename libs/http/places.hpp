#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_set>

namespace crosstalk::http {

// A limited number of places, which clients that dawdle or crowd cannot keep from the others.
class Places {
 public:
  using Clock = std::chrono::steady_clock;

  class Holder {
   public:
    virtual const std::string& address() const = 0;
    // Since when it is the client's turn. Nothing while it is ours, and then it keeps its place.
    virtual std::optional<Clock::time_point> awaited_since() const = 0;
    virtual void evict() = 0;

   protected:
    ~Holder() = default;
  };

  enum class Crowding { evicted, borne };

  Places(std::size_t count, Crowding crowding) : count_{count}, crowding_{crowding} {}

  // With none free, it evicts a holder that has been awaited for a second, or one that crowds,
  // as its address has two more than the newcomer's. The address with most gives its longest
  // awaited.
  bool take(Holder& newcomer, Clock::time_point now);
  void leave(Holder& holder) { holders_.erase(&holder); }

 private:
  std::size_t count_;
  Crowding crowding_;
  std::unordered_set<Holder*> holders_;
};

}  // namespace crosstalk::http
