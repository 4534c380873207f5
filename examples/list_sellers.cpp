// Lists the sellers that an ads.txt file authorises: list-sellers < ads.txt

#include <iostream>
#include <iterator>
#include <string>

#include "adstxt/file.hpp"

int main() {
  using namespace crosstalk;
  const std::string text{std::istreambuf_iterator<char>{std::cin}, {}};
  const adstxt::File file = adstxt::parse(text);
  for (const adstxt::Record& record : file.records) {
    std::cout << record.system << ' ' << record.account << ' ' << name_of(record.relationship)
              << '\n';
  }
  for (const adstxt::Problem& problem : file.problems) {
    std::cerr << "line " << problem.line << ": " << explain(problem.fault) << '\n';
  }
  return file.usable ? 0 : 1;
}
