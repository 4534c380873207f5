#pragma once

#include <string_view>

namespace crosstalk::adstxt {

// An enumerator as scripts and as people read it.
struct Wording {
  std::string_view name;
  std::string_view sentence;
};

}  // namespace crosstalk::adstxt
