#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adstxt/name_table.hpp"
#include "adstxt/packed.hpp"

namespace crosstalk::adstxt {

// Gives each distinct (system, account) a number, for as long as some file lists it. Names are
// compared whole, never by their hash, so an answer is exact.
class Accounts {
 public:
  // "system account". A system holds no space.
  static std::string name_of(std::string_view system, std::string_view account);

  Accounts(Arena& arena, Grace& grace) : arena_{arena}, grace_{grace} {}

  void prefetch(const HashedName& name) const { table_.prefetch(name); }
  std::optional<AccountNumber> find(const HashedName& name) const;

  // The rest is the writer's.

  // A number that this makes is fresh until settle(), which forgets it unless it is held by then.
  AccountNumber number_of(std::string_view system, std::string_view account);
  // The same for a whole file, whose cache misses then overlap.
  std::vector<AccountNumber> numbers_of(std::span<const Record> records);
  const std::vector<AccountNumber>& fresh() const { return fresh_; }
  void settle();
  std::string_view name(AccountNumber number) const { return nodes_.at(number)->name(); }
  void prefetch(AccountNumber number) const { __builtin_prefetch(nodes_.at(number)); }

  // Throws for a number that was never given out.
  void hold(const PackedRecords& records);
  void release(const PackedRecords& records);

  // To load: expect(), hold() every file's records, restore() every name, then finish_restoring(),
  // which is false if a number that is held has no name.
  void expect(std::size_t count);
  void restore(AccountNumber number, std::string_view name);
  bool finish_restoring();

 private:
  using Node = Named<AccountNumber>;

  AccountNumber number_of(const HashedName& name);
  void enter(AccountNumber number, std::string_view name);
  void forget(AccountNumber number);

  Arena& arena_;
  Grace& grace_;
  NameTable<AccountNumber> table_{arena_, grace_};
  std::deque<Node*> nodes_;  // By number, as are the holders.
  std::pmr::vector<std::uint32_t> holders_{&arena_};
  std::vector<AccountNumber> unused_;
  std::vector<AccountNumber> fresh_;
  std::string scratch_;
};

}  // namespace crosstalk::adstxt
