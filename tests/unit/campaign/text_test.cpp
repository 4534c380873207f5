#include <gtest/gtest.h>

#include "campaign/java_regex.hpp"
#include "campaign/markup.hpp"
#include "campaign/typed_text.hpp"

namespace crosstalk::campaign {
namespace {

TEST(Html, LosesLineEndsWithoutFusingTokens) {
  EXPECT_EQ(one_line_html("<p>\r\n  <b>\r\n</b>\n"), "<p>  <b></b>");
  EXPECT_EQ(one_line_html("<a\r\nhref=x>Buy\r\n\r\nmore\n<b>boots"), "<a href=x>Buy more <b>boots");
}

TEST(Html, KeepsTheLineEndsThatAScriptNeeds) {
  EXPECT_EQ(one_line_html("<SCRIPT>\nf();\n// Note;\n  a = 1\nb = 2\n</script>\nx\ny"),
            "<SCRIPT> f(); // Note;\n  a = 1\nb = 2 </script> x y");
}

TEST(Vast, LosesLineEndsWithoutFusingTokens) {
  EXPECT_EQ(one_line_vast("<Ad\n  id='1'>\n <![CDATA[\n http://a.test\n ]]>\n</Ad>"),
            "<Ad id='1'><![CDATA[http://a.test]]></Ad>");
}

TEST(Vast, EncodedAmpersandsBecomeEntities) {
  EXPECT_EQ(one_line_vast("a%26b%26amp;c%26"), "a%26amp;b%26amp;c%26amp;");
}

TEST(Markup, CarriesTheConfiguredPriceAndNotThePriceOfLoading) {
  EXPECT_EQ(
      with_price("/price={creative_ad_price}/%7Bcreative_ad_price%7D", *Money::parse_cpm("2.5")),
      "/price=2.5/2.5");
}

TEST(JavaRegex, TakesWhatPeopleWrite) {
  for (const char* pattern :
       {R"(^(?!.*bot).*$)", R"((?i).*chrome/\d{2,3}\..*)", R"([\w.-]+@[^\s\]]+)", R"((a|b)\1++)",
        R"((?<=www\.)(?<host>\p{L}+)\k<host>)", R"(\Q(*\E[а-я&&[^ж]]\x41)"}) {
    EXPECT_EQ(fault_in_java_regex(pattern), std::nullopt) << pattern;
  }
}

TEST(JavaRegex, RefusesWhatJavaWouldThrowOn) {
  for (const char* pattern : {"*.example", "(a", "a)", "[a", "[]", "[z-a]", "a{", "a{3,1}", "a**",
                              "a\\", "\\y", "(?P<n>a)", "(?<=(ab)*)c", "\\p{Nope}", "\\k<n>"}) {
    EXPECT_NE(fault_in_java_regex(pattern), std::nullopt) << pattern;
  }
  EXPECT_EQ(fault_in_java_regex(std::string(100'000, '(')), "it is nested too deeply");
}

TEST(Excerpt, NeverSplitsACharacter) {
  EXPECT_EQ(excerpt(std::string(59, 'a') + "é"), "'" + std::string(59, 'a') + "...'");
}

}  // namespace
}  // namespace crosstalk::campaign
