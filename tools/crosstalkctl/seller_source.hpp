#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "context.hpp"

namespace crosstalk::ctl {

// Answers about sellers, from `inventory` or, with --folder, from a crawl's folder.
class SellerSource {
 public:
  // The members of a question that were given as options, such as {"system", "ssp.example"}.
  using Members = std::vector<std::pair<std::string, std::string>>;

  static std::unique_ptr<SellerSource> open(Context& context);
  virtual ~SellerSource() = default;

  // The JSON of the answers to the JSON of questions.
  virtual std::string check(const Members& common, std::string_view questions) = 0;
  // `relationship` is "direct", "reseller" or empty.
  virtual std::vector<std::string> domains(const Members& seller,
                                           const std::string& relationship) = 0;
};

}  // namespace crosstalk::ctl
