#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "adstxt/sellers.hpp"

namespace crosstalk::crawl {

// Reads a sellers.json as it arrives, holding the text of one seller at a time. It only finds
// where each seller begins and ends; a JSON parser reads it.
class SellersReader {
 public:
  SellersReader();
  ~SellersReader();

  // False once the text is known to be no sellers.json.
  bool read(std::string_view bytes);

  // Nothing unless the text was one whole object with an array "sellers".
  std::optional<adstxt::SellerList> finish();

 private:
  bool take(char next);
  void add_seller();

  struct Parser;
  std::unique_ptr<Parser> parser_;
  adstxt::SellerList sellers_;
  std::string last_text_;  // The start of the last string in the outer object.
  std::string seller_;
  std::size_t depth_ = 0;
  std::size_t seller_count_ = 0;
  std::size_t broken_count_ = 0;
  bool in_text_ = false;
  bool escaped_ = false;
  bool in_sellers_ = false;
  bool has_sellers_ = false;
  bool ended_ = false;
  bool failed_ = false;
};

}  // namespace crosstalk::crawl
