#include "crawl/sellers_reader.hpp"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace crosstalk::crawl {
namespace {

constexpr std::size_t seller_size_max = std::size_t{1} << 20;
constexpr std::size_t depth_max = 64;
constexpr std::string_view sellers_key = "sellers";

using Member = simdjson::simdjson_result<simdjson::ondemand::value>;

// A string's text, or else the value as it is written, so that a long number keeps its digits.
std::string_view text_of(Member value) {
  std::string_view text;
  if (value.get_string().get(text) == simdjson::SUCCESS) return trim(text);
  if (value.raw_json_token().get(text) != simdjson::SUCCESS) return {};
  text = trim(text);
  return text == "null" || text == "{" || text == "[" ? "" : text;
}

}  // namespace

struct SellersReader::Parser : simdjson::ondemand::parser {};

SellersReader::SellersReader() : parser_{std::make_unique<Parser>()} {}
SellersReader::~SellersReader() = default;

bool SellersReader::read(std::string_view bytes) {
  for (const char* at = bytes.begin(); at != bytes.end() && !failed_; ++at) {
    if (in_text_ && !escaped_ && in_sellers_ && depth_ > 2) {  // Most of a file is such text.
      const char* end =
          std::find_if(at, bytes.end() - 1, [](char c) { return c == '"' || c == '\\'; });
      seller_.append(std::exchange(at, end), end);
    }
    failed_ = !take(*at);
  }
  return !failed_;
}

bool SellersReader::take(char next) {
  if (depth_ == 0) {
    if (next == '{' && !ended_) depth_ = 1;
    return depth_ == 1 || std::string_view{" \t\r\n\xEF\xBB\xBF"}.find(next) != std::string::npos;
  }
  if (in_sellers_ && (depth_ > 2 || (next == '{' && !in_text_))) seller_ += next;
  if (in_text_) {
    in_text_ = escaped_ || next != '"';
    escaped_ = !escaped_ && next == '\\';
    if (in_text_ && depth_ == 1 && last_text_.size() <= sellers_key.size()) last_text_ += next;
  } else if (next == '"') {
    in_text_ = true;
    last_text_.clear();
  } else if (next == '{' || next == '[') {
    if (++depth_ == 2) in_sellers_ = next == '[' && last_text_ == sellers_key;
    has_sellers_ |= in_sellers_;
  } else if (next == '}' || next == ']') {
    if (--depth_ == 2 && in_sellers_) add_seller();
    in_sellers_ &= depth_ >= 2;
    ended_ = depth_ == 0;
  }
  return depth_ <= depth_max && seller_.size() <= seller_size_max;
}

void SellersReader::add_seller() {
  seller_.reserve(seller_.size() + simdjson::SIMDJSON_PADDING);
  auto document = parser_->iterate(seller_.data(), seller_.size(), seller_.capacity());
  adstxt::Seller seller;
  for (auto member : document.get_object()) {
    std::string_view name;
    if (member.unescaped_key().get(name) != simdjson::SUCCESS) {
      seller = {};
      break;
    }
    if (name == "seller_id") seller.id = text_of(member.value());
    if (name == "seller_type") seller.type = adstxt::seller_type_of(text_of(member.value()));
    if (name == "domain") seller.domain = text_of(member.value());
    if (name == "is_confidential") {
      const std::string_view flag = text_of(member.value());
      seller.confidential = flag == "1" || flag == "true";
    }
  }
  ++(seller.id.empty() ? broken_count_ : seller_count_);
  sellers_.add(seller);
  seller_.clear();
}

std::optional<adstxt::SellerList> SellersReader::finish() {
  if (failed_ || !ended_ || !has_sellers_ || broken_count_ > seller_count_) return std::nullopt;
  return std::move(sellers_);
}

}  // namespace crosstalk::crawl
