// Seeded properties of well-formed input, which changing seeds at random seldom reaches.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "campaign/comparison.hpp"
#include "log_lines/pattern.hpp"
#include "wins/parser.hpp"

namespace crosstalk::fuzz {
namespace {

class Generated : public testing::Test {
 protected:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[chance() % choices.size()];
  }

  std::mt19937 chance{1};
};

TEST_F(Generated, ARulesListIsTheSameHoweverItIsTyped) {
  for (int round = 0; round < 500; ++round) {
    std::vector<int> numbers{1, 2, 3, 17, 640, 2'147'483'647, -5};
    std::ranges::shuffle(numbers, chance);
    numbers.resize(2 + (chance() % 5));
    const std::string quote = one_of({"", "\"", "'"});
    std::string typed;
    for (const int number : numbers) {
      if (!typed.empty()) typed += one_of({",", ", ", " ; ", " ", "\r\n", "\t", ",,"});
      typed += fmt::format("{0}{1}{0}", quote, number);
    }
    if (chance() % 2 == 0) typed = fmt::format(" [{}]\n", typed);

    Table table{{"id", "rtbspecification", "operator", "operand", "operand_type", "operand_ordinal",
                 "rtb_required"}};
    for (const std::string& cell : std::vector<std::string>{
             "1", one_of({"device.devicetype", " request.device.devicetype"}),
             one_of({"NOT_MEMBER", "not member "}), typed, one_of({"", "I", "i"}), "L", "1"}) {
      table.append(cell);
    }
    const campaign::Source source{"rtb_standards", table};
    campaign::Problems problems;
    const campaign::Node node = read_comparison(campaign::Row{source, 0, problems});
    ASSERT_EQ(problems, campaign::Problems{}) << typed;
    EXPECT_EQ(node.op, "NOT_MEMBER");
    EXPECT_EQ(node.path, "device.devicetype");
    EXPECT_EQ(node.value.text, fmt::format("[{}]", fmt::join(numbers, ","))) << typed;
  }
}

TEST_F(Generated, AWinIsTheSameInAnyOrderAndSpacing) {
  wins::Parser parser;
  for (int round = 0; round < 500; ++round) {
    const std::string price = fmt::format("{}.{}", chance() % 100, chance());
    std::vector<std::string> members{
        fmt::format(R"("price"{0}:{0}{1}{2}{1})", one_of({"", " "}), one_of({"", "\""}), price),
        one_of({R"("adId":7)", R"("adId":"7")", R"("adId":" \u0037 ")"}),
        one_of({R"("ext":{"adId":8})", R"("adIds":[{"price":1}])", R"("note":"\"adId\":9\\")"})};
    std::ranges::shuffle(members, chance);
    const std::string record = fmt::format("{{{}}}", fmt::join(members, one_of({",", " ,\n\t"})));
    const wins::Win* win = parser.parse(record);
    ASSERT_NE(win, nullptr) << record;
    EXPECT_EQ(win->campaign, "7") << record;
    EXPECT_EQ(win->price, price) << record;
    EXPECT_EQ(parser.parse(record.substr(0, chance() % record.size())), nullptr) << record;
  }
}

TEST_F(Generated, DifferentValuesNeverShareAPath) {
  log_lines::Pattern pattern{"$(1).log"};
  std::map<std::string, std::string> values;  // By path.
  for (int round = 0; round < 3000; ++round) {
    std::string value;
    for (std::size_t count = 1 + (chance() % 4); count > 0; --count) {
      value +=
          one_of({".", "/", "%2F", "%", "-", "~", "\t", "\\", "x09", "é", std::string(60, 'a')});
    }
    std::string field;
    log_lines::append_escaped(field, value);
    std::string path;
    ASSERT_TRUE(pattern.append_to(path, {"wins", field}, {}));
    EXPECT_EQ(values.emplace(path, value).first->second, value) << path;
  }
}

}  // namespace
}  // namespace crosstalk::fuzz
