// A log output of one's own, beside a built-in one. Events go to logs/CHANNEL.log, and each
// campaign's spend is printed at the end.

#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

#include "core/money.hpp"
#include "log/log.hpp"
#include "logger/files.hpp"
#include "logger/logger.hpp"

namespace {

using namespace crosstalk;

// Sums records of the form WIN, campaign, CPM. One thread calls it, so it needs no lock.
class Spend : public logger::Output {
 public:
  void write(const logger::Record& record) override {
    const auto cost = Money::parse_cpm(record.column(2).value_or(""));
    if (!cost) throw std::invalid_argument{"no price"};  // Drops this record, and counts that.
    spent_[std::string{record.column(1).value_or("")}] += *cost;
  }

  void close() override {
    for (const auto& [campaign, spent] : spent_) {
      std::cout << campaign << " spent " << spent.text() << '\n';
    }
  }

 private:
  std::map<std::string, Money> spent_;
};

}  // namespace

int main() {
  log::start("spend-output", {});  // The library's own warnings go to standard error.
  const logger::Route files{.name = "files",
                            .make = logger::files({.folder = "logs", .paths = {{"", "$(0).log"}}})};
  const logger::Route spend{.name = "spend",
                            .make = [](Loop&, logger::Tally&) { return std::make_unique<Spend>(); },
                            .filter = {"WIN", ""}};
  Metrics metrics;
  logger::Logger events{{.routes = {files, spend}}, metrics};

  events.log("BID", {"shoes", "4"});
  events.log("WIN", {"shoes", "2.5"});
  events.log("WIN", {"coffee", "1.25"});
  events.log("WIN", {"coffee", "${AUCTION_PRICE}"});
  events.log("WIN", {"shoes", "3"});
  return events.stop() ? 0 : 1;
}
