#include "adstxt/sellers.hpp"

#include <absl/container/flat_hash_set.h>

#include <forward_list>
#include <stdexcept>

#include "adstxt/hash.hpp"
#include "adstxt/host.hpp"
#include "core/text.hpp"

// An entry is a byte of flags, the sizes of the id and of the domain in a byte each, then both.
namespace crosstalk::adstxt {
namespace {

constexpr std::size_t header_size = 3;
constexpr unsigned type_bits = 3;
constexpr unsigned confidential_bit = 4;

std::size_t byte_at(const char* entry, std::size_t at) {
  return static_cast<unsigned char>(entry[at]);
}

Seller unpack(const char* entry) {
  return {.id = {entry + header_size, byte_at(entry, 1)},
          .type = static_cast<SellerType>(byte_at(entry, 0) & type_bits),
          .confidential = (byte_at(entry, 0) & confidential_bit) != 0,
          .domain = {entry + header_size + byte_at(entry, 1), byte_at(entry, 2)}};
}

struct ById {
  using is_transparent = void;

  static std::string_view id_of(std::string_view id) { return id; }
  static std::string_view id_of(const char* entry) { return unpack(entry).id; }

  std::size_t operator()(const auto& key) const { return hash_of(id_of(key)); }
  bool operator()(const auto& a, const auto& b) const { return id_of(a) == id_of(b); }
};

}  // namespace

SellerType seller_type_of(std::string_view text) {
  const std::string type = lower_case(trim(text));
  if (type == "publisher") return SellerType::publisher;
  if (type == "intermediary") return SellerType::intermediary;
  return type == "both" ? SellerType::both : SellerType::unknown;
}

void SellerList::add(const Seller& seller) {
  const std::string_view id = trim(seller.id);
  if (id.empty() || id.size() > UINT8_MAX) return;
  const std::string host = host_of(seller.domain);
  const std::string_view root = root_of(host);
  bytes_ += static_cast<char>(static_cast<unsigned>(seller.type) |
                              (seller.confidential ? confidential_bit : 0));
  bytes_ += static_cast<char>(id.size());
  bytes_ += static_cast<char>(root.size());
  bytes_.append(id).append(root);
}

struct SellerIndex::State {
  SellerList list;
  std::forward_list<SellerList> merged;
  absl::flat_hash_set<const char*, ById, ById> entries;

  void add(const char* entry) {
    const auto [place, is_new] = entries.insert(entry);
    if (is_new) return;
    const Seller first = unpack(*place);
    const Seller again = unpack(entry);
    merged.emplace_front().add({
        .id = first.id,
        .type = static_cast<SellerType>((byte_at(*place, 0) | byte_at(entry, 0)) & type_bits),
        .confidential = first.confidential || again.confidential,
        .domain = first.domain == again.domain ? first.domain : "",
    });
    entries.erase(place);
    entries.insert(merged.front().bytes().data());
  }
};

SellerIndex::SellerIndex(SellerList list)
    : state_{std::make_unique<State>(State{std::move(list)})} {
  for (std::string_view rest = state_->list.bytes(); !rest.empty();) {
    const char* entry = &rest.front();
    const bool has_header = rest.size() >= header_size;
    const std::size_t size = header_size + (has_header ? byte_at(entry, 1) + byte_at(entry, 2) : 0);
    if (size > rest.size()) throw std::out_of_range{"A stored sellers.json is cut off."};
    state_->add(entry);
    rest.remove_prefix(size);
  }
}

SellerIndex::~SellerIndex() = default;

std::optional<Seller> SellerIndex::find(std::string_view id) const {
  const auto found = state_->entries.find(id);
  if (found == state_->entries.end()) return std::nullopt;
  return unpack(*found);
}

std::size_t SellerIndex::size() const { return state_->entries.size(); }

}  // namespace crosstalk::adstxt
