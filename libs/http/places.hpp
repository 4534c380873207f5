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

  explicit Places(std::size_t count) : count_{count} {}

  // With none free, it evicts a holder that has been awaited for a second, or whose address has
  // more than its share beside the newcomer's: of the address with most, the longest awaited.
  bool take(Holder& newcomer, Clock::time_point now);
  void leave(Holder& holder) { holders_.erase(&holder); }

 private:
  std::size_t count_;
  std::unordered_set<Holder*> holders_;
};

}  // namespace crosstalk::http
