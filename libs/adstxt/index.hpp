#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "adstxt/accounts.hpp"
#include "adstxt/grace.hpp"
#include "adstxt/name_table.hpp"
#include "adstxt/packed.hpp"
#include "adstxt/sellers.hpp"
#include "adstxt/source.hpp"

namespace crosstalk::adstxt {

// What the index has of any source that was tried. A fetch that keeps the copy changes it in place.
struct Standing {
  std::atomic<WallTime> confirmed_at;
  std::atomic<Outcome> outcome;
  bool has_copy = false;
};

struct FileSizes : Standing {
  bool is_root = false;  // Of itself and of its "www.". Never set without a copy.
  std::uint32_t records_size = 0;
  std::uint32_t declarations_size = 0;

  std::size_t tail_size() const { return std::size_t{records_size} + declarations_size; }
};
struct HeldSellers : Standing {
  std::unique_ptr<const SellerIndex> sellers;
};
struct HeldApp : Standing {
  App app;
};

// A host's ads.txt or app-ads.txt. The two functions below need it to have a copy.
using HeldFile = Named<FileSizes>;

inline PackedRecords records_of(const HeldFile& file) {
  return PackedRecords{{file.tail(), file.value.records_size}};
}
inline PackedDeclarations declarations_of(const HeldFile& file) {
  return PackedDeclarations{{file.tail() + file.value.records_size, file.value.declarations_size}};
}

// All that lookups need, in memory. Any number of threads read while one writes, and none waits.
class Index {
 public:
  // Keep one briefly: memory that the writer frees meanwhile is held back until it ends.
  class Reader {
   public:
    explicit Reader(const Index& index) : index_{index}, pin_{index.grace_} {}

    // Each is null for a source that was never tried.
    const HeldFile* file(Kind kind, std::string_view host) const;
    const HeldSellers* sellers(std::string_view system) const;
    const HeldApp* app(std::string_view listing_name) const;
    // A listing of that store whose bundle id or store id this is.
    const HeldApp* app_by_id(std::string_view store_root, std::string_view id) const;

    // Each starts a read from memory that a later call will need.
    void prefetch_ads_txt(std::string_view host) const { index_.sites_.prefetch(host); }
    void prefetch(const HashedName& account) const { index_.accounts_.prefetch(account); }

    // `account` is from Accounts::name_of().
    Listed find(const HeldFile& file, const HashedName& account) const;

    void for_each_ads_txt(const std::function<void(const HeldFile&)>& visit) const;

   private:
    const Index& index_;
    Grace::Pin pin_;
  };

  struct Totals {
    std::atomic<std::size_t> files;  // With a copy.
    std::atomic<std::size_t> records;
  };

  ~Index() { grace_.collect(); }

  const Totals& totals() const { return totals_; }

  // The rest is the writer's.
  Accounts& accounts() { return accounts_; }
  void set_file(const Source& source, const Fetch& fetch, std::string_view packed_records,
                std::string_view packed_declarations);
  void set_sellers(const Source& source, const Fetch& fetch, SellerList sellers);
  void set_app(const Source& source, const Fetch& fetch, App app);
  void keep(const Source& source, const Fetch& fetch);
  void drop(const Source& source, const Fetch& fetch);
  void remove(const Source& source);
  // Call after each round of changes: it frees what they made needless.
  void settle();

 private:
  void with_table_of(Kind kind, const auto& use);
  template <typename Value>
  void retire(Named<Value>* node);

  Arena arena_;
  Grace grace_;
  Accounts accounts_{arena_, grace_};
  NameTable<FileSizes> sites_{arena_, grace_};
  NameTable<FileSizes> developers_{arena_, grace_};
  NameTable<HeldSellers> systems_{arena_, grace_};
  NameTable<HeldApp> apps_{arena_, grace_};
  NameTable<std::string> listings_by_id_{arena_, grace_};
  Totals totals_;
};

}  // namespace crosstalk::adstxt
