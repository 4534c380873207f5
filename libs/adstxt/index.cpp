#include "adstxt/index.hpp"

#include <array>
#include <type_traits>

#include "adstxt/host.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::size_t cache_line_size = 64;
constexpr std::size_t prefetched_size_max = 32 * cache_line_size;

void note(Standing& standing, const Fetch& fetch) {
  standing.confirmed_at = fetch.confirmed_at;
  standing.outcome = fetch.outcome;
}

template <typename Value>
Named<Value>* with_copy(Named<Value>* node, const Fetch& fetch) {
  note(node->value, fetch);
  node->value.has_copy = true;
  return node;
}

template <typename Value>
const Named<Value>* find_tried(const NameTable<Value>& table, std::string_view name) {
  const Named<Value>* node = table.find(name);
  const bool tried = node && (node->value.has_copy || node->value.outcome != Outcome::pending);
  return tried ? node : nullptr;
}

template <typename Value>
const Value* value_of(const Named<Value>* node) {
  return node == nullptr ? nullptr : &node->value;
}

std::string id_name(std::string_view store_root, std::string_view id) {
  return std::string{store_root}.append(" ").append(id);
}

std::array<std::string, 2> id_names_of(const Named<HeldApp>& listing) {
  const std::string store = host_of(listing.name());
  const App& app = listing.value.app;
  return {id_name(root_of(store), app.bundle_id), id_name(root_of(store), app.store_id)};
}

}  // namespace

const HeldFile* Index::Reader::file(Kind kind, std::string_view host) const {
  return find_tried(kind == Kind::ads_txt ? index_.sites_ : index_.developers_, host);
}

const HeldSellers* Index::Reader::sellers(std::string_view system) const {
  return value_of(find_tried(index_.systems_, system));
}

const HeldApp* Index::Reader::app(std::string_view listing_name) const {
  return value_of(find_tried(index_.apps_, listing_name));
}

const HeldApp* Index::Reader::app_by_id(std::string_view store_root, std::string_view id) const {
  const auto* listing = index_.listings_by_id_.find({id_name(store_root, id)});
  return listing == nullptr || id.empty() ? nullptr : app(listing->value);
}

Listed Index::Reader::find(const HeldFile& file, const HashedName& account) const {
  const std::size_t size = std::min<std::size_t>(file.value.records_size, prefetched_size_max);
  for (std::size_t at = 0; at < size; at += cache_line_size) __builtin_prefetch(file.tail() + at);
  __builtin_prefetch(file.tail() + file.value.records_size - 1);
  // The number is sought only once the file is in hand, whose accounts then cannot be forgotten.
  const auto number = index_.accounts_.find(account);
  return number ? records_of(file).find(*number) : Listed{};
}

void Index::Reader::for_each_ads_txt(const std::function<void(const HeldFile&)>& visit) const {
  index_.sites_.for_each([&visit](const HeldFile* file) { visit(*file); });
}

void Index::with_table_of(Kind kind, const auto& use) {
  switch (kind) {
    case Kind::ads_txt:
      return use(sites_);
    case Kind::app_ads_txt:
      return use(developers_);
    case Kind::sellers_json:
      return use(systems_);
    case Kind::app_listing:
      return use(apps_);
  }
}

template <typename Value>
void Index::retire(Named<Value>* node) {
  if (node == nullptr) return;
  if constexpr (std::is_same_v<Value, FileSizes>) {
    if (node->value.has_copy) {
      --totals_.files;
      totals_.records -= records_of(*node).size();
      grace_.retire([this, node] { accounts_.release(records_of(*node)); });
    }
  } else if constexpr (std::is_same_v<Value, HeldApp>) {
    for (const std::string& name : id_names_of(*node)) {
      const auto* listing = listings_by_id_.find({name});
      if (listing && listing->value == node->name()) retire(listings_by_id_.take({name}));
    }
  }
  grace_.retire([this, node] { Named<Value>::destroy(arena_, node); });
}

void Index::set_file(const Source& source, const Fetch& fetch, std::string_view packed_records,
                     std::string_view packed_declarations) {
  const PackedRecords records{packed_records};
  accounts_.hold(records);
  ++totals_.files;
  totals_.records += records.size();
  auto* file =
      with_copy(HeldFile::make(arena_, source.name, {packed_records, packed_declarations}), fetch);
  file->value.is_root = root_of("www." + source.name) == source.name;
  file->value.records_size = static_cast<std::uint32_t>(packed_records.size());
  file->value.declarations_size = static_cast<std::uint32_t>(packed_declarations.size());
  retire((source.kind == Kind::ads_txt ? sites_ : developers_).put(file));
}

void Index::set_sellers(const Source& source, const Fetch& fetch, SellerList sellers) {
  auto searchable = std::make_unique<SellerIndex>(std::move(sellers));
  auto* system = with_copy(Named<HeldSellers>::make(arena_, source.name), fetch);
  system->value.sellers = std::move(searchable);
  retire(systems_.put(system));
}

void Index::set_app(const Source& source, const Fetch& fetch, App app) {
  auto* listing = with_copy(Named<HeldApp>::make(arena_, source.name), fetch);
  listing->value.app = std::move(app);
  retire(apps_.put(listing));
  for (const std::string& name : id_names_of(*listing)) {
    auto* by_id = Named<std::string>::make(arena_, name);
    by_id->value = source.name;
    retire(listings_by_id_.put(by_id));
  }
}

void Index::keep(const Source& source, const Fetch& fetch) {
  with_table_of(source.kind, [&](auto& table) {
    auto* node = table.find({source.name});
    node == nullptr ? drop(source, fetch) : note(node->value, fetch);
  });
}

void Index::drop(const Source& source, const Fetch& fetch) {
  with_table_of(source.kind, [&]<typename Value>(NameTable<Value>& table) {
    auto* node = Named<Value>::make(arena_, source.name);
    note(node->value, fetch);
    retire(table.put(node));
  });
}

void Index::remove(const Source& source) {
  with_table_of(source.kind, [&](auto& table) { retire(table.take({source.name})); });
}

void Index::settle() {
  accounts_.settle();
  grace_.collect();
}

}  // namespace crosstalk::adstxt
