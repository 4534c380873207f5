#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "crawler/store.hpp"
#include "daemon/file.hpp"

namespace crosstalk::crawler {
namespace {

// The standard input and output.
class ConsoleStore : public Store {
 public:
  explicit ConsoleStore(const StoreSpec& /*spec*/) {}

  crawl::DomainList read() override { return crawl::read_domain_list(read_file("/dev/stdin")); }

  void write(std::span<const crawl::Rows> domains) override {
    std::string text;
    for (const crawl::Rows& rows : domains) crawl::append_output_lines(text, rows);
    if (isatty(STDOUT_FILENO) != 0) {  // Strangers' bytes must not steer a terminal.
      std::ranges::replace_if(text, [](char c) { return c != '\n' && (c < ' ' || c > '~'); }, '?');
    }
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
        std::fflush(stdout) != 0) {
      throw std::system_error{errno, std::generic_category(), "Cannot write the standard output"};
    }
  }
};

const StoreKind kind = StoreKind::of<ConsoleStore>("console");

}  // namespace
}  // namespace crosstalk::crawler
