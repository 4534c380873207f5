#include "adstxt/arena.hpp"

#include <sys/mman.h>

#include <new>
#include <utility>

namespace crosstalk::adstxt {
namespace {

constexpr std::size_t huge_page_size = std::size_t{2} << 20;
constexpr std::size_t chunk_size = 16 * huge_page_size;

void* map(std::size_t size) {
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc{};
  ::madvise(start, size, MADV_HUGEPAGE);  // Only a wish.
  return start;
}

}  // namespace

Arena::~Arena() {
  for (void* chunk : chunks_) ::munmap(chunk, chunk_size);
}

void* Arena::do_allocate(std::size_t size, std::size_t) {
  if (size >= huge_page_size) return map(size);
  if (size > small_size_max) return ::operator new(size);
  const std::size_t grains = (size + grain - 1) / grain;
  if (FreeBlock*& first = free_[grains]) return std::exchange(first, first->next);
  if (untouched_.size() < grains * grain) {
    untouched_ = {static_cast<char*>(chunks_.emplace_back(map(chunk_size))), chunk_size};
  }
  return std::exchange(untouched_, untouched_.subspan(grains * grain)).data();
}

void Arena::do_deallocate(void* block, std::size_t size, std::size_t) {
  if (size >= huge_page_size) {
    ::munmap(block, size);
  } else if (size > small_size_max) {
    ::operator delete(block);
  } else {
    FreeBlock*& first = free_[(size + grain - 1) / grain];
    first = new (block) FreeBlock{first};
  }
}

}  // namespace crosstalk::adstxt
