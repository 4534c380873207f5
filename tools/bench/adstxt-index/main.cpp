// adstxt-index fill FOLDER DOMAINS: stores generated files, of 100 records on average.
// adstxt-index ask FOLDER DOMAINS: prints the CPU nanoseconds of a lookup, and the wrong answers.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

#include "adstxt/judge.hpp"
#include "directory/directory.hpp"

namespace {

using namespace crosstalk;
using namespace adstxt;

constexpr std::size_t own_accounts = 3;
constexpr std::size_t system_count = 1000;
constexpr std::size_t batch_size = 2000;
constexpr std::size_t question_count = 1'000'000;

// SplitMix64's scrambler.
std::uint64_t mix(std::uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

// Sellers are numbered: first as many shared ones as there are domains, then each domain's own.
struct Web {
  std::size_t domains;

  static std::string host(std::size_t site) { return fmt::format("publisher{}.com", site); }
  static std::string system(std::size_t seller) {
    return fmt::format("exchange{}.com", seller % system_count);
  }
  static std::string account(std::size_t seller) {
    return seller % 3 == 0 ? fmt::format("pub-{:016}", seller) : std::to_string(100'000 + seller);
  }

  // Six files in ten have 10 records, three have 100, and one has 640.
  static std::size_t size(std::size_t site) {
    return site % 10 < 6 ? 10 : site % 10 < 9 ? 100 : 640;
  }

  std::size_t seller(std::size_t site, std::size_t line) const {
    if (line < own_accounts) return domains + site * own_accounts + line;
    // Each line draws from a range of its own, so that a file repeats nothing.
    const std::size_t range = domains / size(site);
    return line * range + mix(site << 10 | line) % range;
  }

  SharedFile file(std::size_t site) const {
    std::string text;
    if (site % 3 == 0) text = fmt::format("OWNERDOMAIN={}\nMANAGERDOMAIN=sales.com\n", host(site));
    for (std::size_t line = 0; line < size(site); ++line) {
      const std::size_t number = seller(site, line);
      fmt::format_to(std::back_inserter(text), "{}, {}, {}, {:016x}\n", system(number),
                     account(number), line < own_accounts ? "DIRECT" : "RESELLER",
                     mix(number % system_count));
    }
    return std::make_shared<File>(parse_and_keep(std::move(text)));
  }
};

void fill(const std::string& folder, const Web& web) {
  Directory directory{folder};
  const WallTime now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  for (std::size_t site = 0; site < web.domains;) {
    std::vector<Change> changes;
    for (; changes.size() < batch_size && site < web.domains; ++site) {
      const Fetch fetch{.outcome = Outcome::fetched,
                        .tried_at = now,
                        .expires_at = now + std::chrono::days{7},
                        .url = "https://" + Web::host(site) + "/ads.txt",
                        .confirmed_at = now};
      changes.push_back({{Kind::ads_txt, Web::host(site)}, fetch, web.file(site)});
    }
    directory.put(std::move(changes));
  }
}

struct Asked {
  std::string domain;
  std::string system;
  std::string account;
  Verdict right;
};

// Every domain is as likely as any other, which is the worst case for the processor's caches.
Asked asked(const Web& web, std::size_t number) {
  const std::size_t site = mix(number) % web.domains;
  const std::size_t luck = mix(~number);
  const bool listed = luck % 2 == 0;
  const std::size_t seller = listed ? web.seller(site, luck / 8 % Web::size(site))
                                    : web.seller((site + web.domains / 2) % web.domains, 0);
  return {(luck / 2 % 4 == 0 ? "www." : "") + Web::host(site), Web::system(seller),
          Web::account(seller), listed ? Verdict::authorised : Verdict::unauthorised};
}

void ask(const std::string& folder, const Web& web) {
  const Directory directory{folder, Directory::Mode::read};
  std::vector<Asked> questions;
  questions.reserve(question_count);
  while (questions.size() < question_count) questions.push_back(asked(web, questions.size()));
  const Policy policy;
  std::vector<double> rounds(5);
  std::size_t wrong = 0;
  for (double& nanoseconds : rounds) {
    const std::clock_t start = std::clock();
    for (const auto& [domain, system, account, right] : questions) {
      const Question question{.domain = domain, .system = system, .account = account};
      wrong += Judge{directory.index(), policy, WallTime{}}.answer(question).verdict != right;
    }
    nanoseconds = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / question_count;
  }
  std::ranges::sort(rounds);
  fmt::print("{} {}\n", rounds[rounds.size() / 2], wrong);
}

}  // namespace

int main(int, char** argv) {
  const Web web{std::stoul(argv[3])};
  std::string_view{argv[1]} == "fill" ? fill(argv[2], web) : ask(argv[2], web);
}
