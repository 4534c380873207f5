#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <span>
#include <vector>

namespace crosstalk::adstxt {

// The index's memory, for one thread. It asks for huge pages, without which every step of a lookup
// in a large index also misses the address cache, and it puts no header before a small block.
// Alignments over 8 are not served.
class Arena : public std::pmr::memory_resource {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  ~Arena() override;

 private:
  static constexpr std::size_t grain = 8;
#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t small_size_max = 0;  // So that the sanitizer sees each block.
#else
  static constexpr std::size_t small_size_max = 4096;
#endif

  struct FreeBlock {
    FreeBlock* next;
  };

  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::vector<void*> chunks_;
  std::span<char> untouched_;
  std::array<FreeBlock*, small_size_max / grain + 1> free_{};  // By size in grains.
};

}  // namespace crosstalk::adstxt
