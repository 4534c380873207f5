#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace crosstalk::crawl {

struct DomainList {
  struct Skipped {
    std::size_t line = 0;
    std::string text;
  };

  std::vector<std::string> hosts;  // As adstxt::host_of() gives them. Repeats are kept.
  std::vector<Skipped> skipped;    // Rows that name no domain, other than titles and headers.
};

// URLs or bare hosts, one to a row, alone or in a table such as a ranking.
DomainList read_domain_list(std::string_view bytes);

}  // namespace crosstalk::crawl
