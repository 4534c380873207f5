// The fuzz targets' properties without a fuzzer: on their seeds and findings, and on seeded changes
// to those.

#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "core/text.hpp"
#include "daemon/file.hpp"
#include "stretch.hpp"
#include "target.hpp"

namespace crosstalk::fuzz {
namespace {

using Texts = std::vector<std::string>;

const std::filesystem::path home = "tests/fuzz";

Texts files_in(const std::filesystem::path& folder) {
  if (!exists(folder)) return {};
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator{folder}, {});
  Texts files;
  for (const auto& path : paths) files.push_back(read_file(path));
  return files;
}

Texts words_of(const std::string& name) {
  Texts words;
  std::ifstream dictionary{home / "dictionaries" / (name + ".dict")};
  for (std::string line; std::getline(dictionary, line);) {
    absl::CUnescape(line.substr(1, line.size() - 2), &words.emplace_back());
  }
  return words;
}

testing::AssertionResult holds(const Target& target, const std::string& input) try {
  return testing::AssertionResult{run(target, input)} << "No parser has the letter " << input[0];
} catch (const std::exception& broken) {
  return testing::AssertionFailure()
         << broken.what() << ": " << testing::PrintToString(input.substr(0, 2000));
}

// Puts a byte, a word or another piece of the input in the place of a piece. Either may be empty.
void change(std::string& input, const Texts& words, std::mt19937& chance) {
  const auto place = [&] { return 1 + (chance() % input.size()); };
  const Texts choices{"", std::string(1, static_cast<char>(chance())),
                      words[chance() % words.size()], input.substr(place()).substr(0, 20)};
  const std::size_t at = place();
  const std::size_t size = chance() % 4;
  input.replace(at, size, choices[chance() % choices.size()]);
}

struct Named {
  std::string name;
  Target (*make)();

  friend std::ostream& operator<<(std::ostream& out, const Named& it) { return out << it.name; }
};

class Fuzz : public testing::TestWithParam<Named> {
 protected:
  const std::string name = GetParam().name;
  const Target target = GetParam().make();
  const Texts seeds = files_in(home / "seeds" / name);
};

TEST_P(Fuzz, SeedsAndFindingsHold) {
  for (const Parser& parser : target) {
    const auto is_its = [&](const std::string& seed) { return seed.starts_with(parser.letter); };
    EXPECT_TRUE(std::ranges::any_of(seeds, is_its)) << parser.letter << " has no seed";
  }
  for (const Texts& inputs : {seeds, files_in(home / "findings" / name)}) {
    for (const std::string& input : inputs) EXPECT_TRUE(holds(target, input));
  }
}

TEST_P(Fuzz, ChangedSeedsHold) {
  const Texts words = words_of(name);
  std::mt19937 chance{1};
  for (const std::string& seed : seeds) {
    for (int round = 0; round < 300; ++round) {
      std::string input = seed;
      for (int count = 0; count <= round % 3; ++count) change(input, words, chance);
      if (round % 30 == 0 && input.size() > 1) input = stretched(input, 10'000, round);
      ASSERT_TRUE(holds(target, input));
    }
  }
}

// Findings too large to keep as files. Their work grew with the square of their size.
TEST(LongInputs, Hold) {
  const auto many = [](std::string_view piece) {
    std::string text;
    while (text.size() < 2'000'000) text += piece;
    return text;
  };
  EXPECT_TRUE(holds(paths_target(), "p$(" + many("~~~~") + ")\nwins\t{\"a\":1}"));
  EXPECT_TRUE(holds(money_target(), "s" + many("$$$$") + "1"));
  EXPECT_TRUE(holds(rules_target(), "cid\n" + many("\u00A0\u00A0") + "1"));
  EXPECT_TRUE(holds(rules_target(), "cid\n" + many("    ") + "1" + many("\"\"\"\"")));
}

INSTANTIATE_TEST_SUITE_P(, Fuzz,
                         testing::Values(Named{"adstxt", adstxt_target},
                                         Named{"frames", frames_target},
                                         Named{"money", money_target}, Named{"paths", paths_target},
                                         Named{"rules", rules_target}, Named{"store", store_target},
                                         Named{"wins", wins_target}));

}  // namespace
}  // namespace crosstalk::fuzz
