// adstxt-parse PASSES FILE...: parses them all so many times. Prints the CPU seconds that took,
// and the number of distinct records in the files.
#include <fmt/core.h>

#include <ctime>
#include <string>
#include <vector>

#include "adstxt/file.hpp"
#include "daemon/file.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  const std::size_t passes = std::stoul(argv[1]);
  std::vector<std::string> texts;
  for (int at = 2; at < argc; ++at) texts.push_back(read_file(argv[at]));

  std::size_t records = 0;
  const std::clock_t start = std::clock();
  for (std::size_t pass = 0; pass < passes; ++pass) {
    for (const std::string& text : texts) records += adstxt::parse(text).records.size();
  }
  fmt::print("{} {}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC,
             records / passes);
}
