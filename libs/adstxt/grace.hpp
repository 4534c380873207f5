#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace crosstalk::adstxt {

// Lets one writer free what it has unlinked once no reader can still hold it. Nobody waits.
class Grace {
 public:
  // What a reader finds while it has one stays valid until that ends.
  class Pin {
   public:
    explicit Pin(const Grace& grace) {
      for (;;) {
        const std::size_t era = grace.era_;
        readers_ = &grace.readers_[era % 2];
        ++*readers_;
        if (grace.era_ == era) return;
        --*readers_;
      }
    }
    Pin(const Pin&) = delete;
    ~Pin() { --*readers_; }

   private:
    std::atomic<std::size_t>* readers_;
  };

  // `dispose` runs in a later collect(), and may itself retire more.
  void retire(std::function<void()> dispose) { of_this_era_.push_back(std::move(dispose)); }

  // Disposes of all that it can. What readers still hold is left for the next call.
  void collect() {
    while (!(of_last_era_.empty() && of_this_era_.empty()) && readers_[(era_ + 1) % 2] == 0) {
      for (const auto& dispose : of_last_era_) dispose();
      of_last_era_ = std::exchange(of_this_era_, {});
      ++era_;
    }
  }

 private:
  std::atomic<std::size_t> era_ = 0;
  mutable std::array<std::atomic<std::size_t>, 2> readers_{};
  std::vector<std::function<void()>> of_last_era_;
  std::vector<std::function<void()>> of_this_era_;
};

}  // namespace crosstalk::adstxt
