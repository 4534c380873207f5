#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace crosstalk::adstxt {

// As bits. These numbers are stored.
enum class SellerType : std::uint8_t { unknown = 0, publisher = 1, intermediary = 2, both = 3 };

// PUBLISHER, INTERMEDIARY or BOTH, in any case.
SellerType seller_type_of(std::string_view text);

// What the checks need of one entry of sellers.json.
struct Seller {
  std::string_view id;
  SellerType type = SellerType::unknown;
  bool confidential = false;
  std::string_view domain;  // As written. A list gives back its root, or nothing.
};

// One system's sellers.json, packed: add each seller as it is read.
class SellerList {
 public:
  SellerList() = default;
  // From bytes() of another.
  explicit SellerList(std::string bytes) : bytes_{std::move(bytes)} {}

  // Copies what it keeps. An id that is empty or over 255 bytes matches no node, and is left out.
  void add(const Seller& seller);
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// A list that can be searched.
class SellerIndex {
 public:
  // Throws if the list is damaged.
  explicit SellerIndex(SellerList list);
  ~SellerIndex();

  // Entries that share an id have the types of all, and a domain only if they agree on it.
  std::optional<Seller> find(std::string_view id) const;
  std::size_t size() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::adstxt
