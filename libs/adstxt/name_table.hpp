#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "adstxt/arena.hpp"
#include "adstxt/grace.hpp"
#include "adstxt/hash.hpp"

namespace crosstalk::adstxt {

// A value, its name and any further bytes in one block, so that one cache miss finds all. A value
// that has such a tail says how long it is.
template <typename Value>
class Named {
 public:
  static Named* make(Arena& arena, std::string_view name,
                     std::initializer_list<std::string_view> tail = {}) {
    std::size_t size = sizeof(Named) + name.size();
    for (const std::string_view part : tail) size += part.size();
    auto* named = new (arena.allocate(size, alignof(Named))) Named{};
    named->name_size_ = static_cast<std::uint32_t>(name.size());
    char* end = std::ranges::copy(name, reinterpret_cast<char*>(named + 1)).out;
    for (const std::string_view part : tail) end = std::ranges::copy(part, end).out;
    return named;
  }
  static void destroy(Arena& arena, Named* named) {
    std::size_t size = sizeof(Named) + named->name_size_;
    if constexpr (requires { named->value.tail_size(); }) size += named->value.tail_size();
    named->~Named();
    arena.deallocate(named, size, alignof(Named));
  }

  std::string_view name() const { return {reinterpret_cast<const char*>(this + 1), name_size_}; }
  const char* tail() const { return name().data() + name_size_; }

  Value value;

 private:
  std::uint32_t name_size_;
};

struct HashedName {
  explicit(false) HashedName(std::string_view name) : text{name}, hash{hash_of(name)} {}

  std::string_view text;
  std::uint64_t hash;
};

// A hash table that pinned readers search while one writer changes it. Growing builds a new array
// beside the old one, so that no reader waits for it.
template <typename Value>
class NameTable {
 public:
  using Node = Named<Value>;

  NameTable(Arena& arena, Grace& grace) : arena_{arena}, grace_{grace} {}
  ~NameTable() {
    for_each([this](Node* node) { Node::destroy(arena_, node); });
    delete slots_.load();
  }

  void prefetch(const HashedName& name) const {
    const Slots& slots = *slots_;
    __builtin_prefetch(&slots[home_of(name, slots)]);
  }
  void prefetch_node(const HashedName& name) const {
    const Slots& slots = *slots_;
    __builtin_prefetch(node_in(slots[home_of(name, slots)]));
  }
  Node* find(const HashedName& name) const { return probe(name, *slots_).node; }

  void for_each(const auto& visit) const {
    for (const Slot& slot : *slots_.load()) {
      if (Node* node = node_in(slot)) visit(node);
    }
  }

  // The rest is the writer's. A node that it gets back is its own to retire.

  // Gives the node of the same name that this one replaces, or null.
  Node* put(Node* node) {
    if (used_ >= slots_.load()->size() * 4 / 5) reserve(size_ + size_ / 2);
    const HashedName name{node->name()};
    const Place place = probe(name, *slots_);
    place.slot->store(content_for(name, node), std::memory_order_release);
    if (place.node == nullptr) ++size_, ++used_;
    return place.node;
  }

  Node* take(const HashedName& name) {
    const Place place = probe(name, *slots_);
    if (place.node != nullptr) *place.slot = erased, --size_;
    return place.node;
  }

  void reserve(std::size_t count) {
    auto* fresh = new Slots(std::max(count, size_) * 3 / 2 + least_size, &arena_);
    for_each([fresh](Node* node) {
      const HashedName name{node->name()};
      probe(name, *fresh).slot->store(content_for(name, node), std::memory_order_relaxed);
    });
    used_ = size_;
    grace_.retire([old = slots_.exchange(fresh)] { delete old; });
  }

 private:
  // 16 bits of the hash, above the node's address. Linux hands out addresses of 48 bits.
  using Slot = std::atomic<std::uint64_t>;
  using Slots = std::pmr::vector<Slot>;
  static constexpr int address_bits = 48;
  static constexpr std::uint64_t erased = std::uint64_t{1} << address_bits;
  static constexpr std::size_t least_size = 16;

  struct Place {
    Slot* slot;
    Node* node;  // Null at the empty slot that ends the search.
  };

  static std::uint64_t content_for(const HashedName& name, Node* node) {
    return name.hash << address_bits | reinterpret_cast<std::uintptr_t>(node);
  }
  static Node* node_in(std::uint64_t content) {
    return reinterpret_cast<Node*>(content & (erased - 1));  // NOLINT(performance-no-int-to-ptr)
  }
  static std::size_t home_of(const HashedName& name, const Slots& slots) {
    return (name.hash >> 32) * slots.size() >> 32;
  }

  static Place probe(const HashedName& name, Slots& slots) {
    for (std::size_t at = home_of(name, slots);; at = at + 1 == slots.size() ? 0 : at + 1) {
      const std::uint64_t content = slots[at];
      if (content == 0) return {&slots[at], nullptr};
      Node* node = node_in(content);
      if (content == content_for(name, node) && node != nullptr && node->name() == name.text) {
        return {&slots[at], node};
      }
    }
  }

  Arena& arena_;
  Grace& grace_;
  std::atomic<Slots*> slots_ = new Slots(least_size, &arena_);
  std::size_t size_ = 0;
  std::size_t used_ = 0;  // With the erased ones.
};

}  // namespace crosstalk::adstxt
