#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "adstxt/declarations.hpp"
#include "adstxt/file.hpp"
#include "adstxt/host.hpp"
#include "adstxt/packed.hpp"

namespace crosstalk::adstxt {
namespace {

using namespace std::string_literals;
using Lines = std::vector<std::string>;

// The records, then the problems.
Lines outcome_of(std::string_view text) {
  const File file = parse(text);
  Lines lines;
  for (const Record& record : file.records) {
    lines.push_back(fmt::format("{}|{}|{}|{}", record.system, record.account,
                                name_of(record.relationship), record.certification));
  }
  for (const Problem& problem : file.problems) {
    lines.push_back(fmt::format("{}:{}", problem.line, name_of(problem.fault)));
  }
  return lines;
}

struct Case {
  std::string name;
  std::string text;
  Lines outcome;
};

const std::string one = "a.com|1|DIRECT|";
const std::string two = "b.com|2|RESELLER|";

const std::vector<Case> cases{
    {"Repeats", "a.com,1,DIRECT\nA.com, 1, direct, f0\na.com,1,DIRECT,e1", {one + "f0"}},
    {"BothRelationships", "a.com,1,DIRECT\na.com,1,RESELLER", {one, "a.com|1|RESELLER|"}},
    {"CommentWithCommas", "a.com, 1, DIRECT#x, y, z\nb.com,2,RESELLER # a, b", {one, two}},
    {"EmptyFourthField", "a.com, 1, DIRECT, \nb.com,2,RESELLER,", {one, two}},
    {"Capitals", "A.Com, Ab, Direct\nb.com,2,reseller", {"a.com|Ab|DIRECT|", two}},
    {"AccountsAreText",
     "a.com,7,DIRECT\na.com,007,DIRECT",
     {"a.com|7|DIRECT|", "a.com|007|DIRECT|"}},
    {"UnusualBlanks", "\u00a0a.com\u2003,\t1\u200b,\vDIRECT\u3000\u202f", {one}},
    {"MarksAndLineEnds",
     "\ufeffa.com,1,DIRECT\r\n\r\n\ufeffb.com,2,RESELLER\r\nx",
     {one, two, "4:too_few_fields"}},
    {"LoneCarriageReturns",
     "a.com,1,DIRECT\r\rb.com,2,RESELLER\rx",
     {one, two, "4:too_few_fields"}},
    {"Prose", "Our partners\n-----\na.com,1,DIRECT", {one, "1:too_few_fields", "2:too_few_fields"}},
    {"SystemWithoutDot", "appnexus, 1, DIRECT", {"1:bad_system"}},
    {"SystemAsAddress", "10.0.0.1, 1, DIRECT", {"1:bad_system"}},
    {"SystemWithFinalDot", "a.com., 1, DIRECT", {"1:bad_system"}},
    {"SystemWithEdgeHyphen", "a-.com, 1, DIRECT", {"1:bad_system"}},
    {"SystemWithLongLabel", std::string(64, 'a') + ".com, 1, DIRECT", {"1:bad_system"}},
    {"SystemAsUrl", "https://a.com, 1, DIRECT", {"1:bad_system"}},
    {"MissingComma", "a.com, 1, DIRECT f08c", {"1:bad_relationship"}},
    {"TwoRelationships", "a.com, 1, DIRECT/RESELLER", {"1:bad_relationship"}},
    {"OtherRelationships",
     "a.com,1,PUBLISHER\na.com,1,RESELLE\na.com,1,DIRECTLY\na.com,DIRECT,1",
     {"1:bad_relationship", "2:bad_relationship", "3:bad_relationship", "4:bad_relationship"}},
    {"BadAccounts",
     "a.com, , DIRECT\na.com, INSERT ID, DIRECT",
     {"1:bad_account", "2:bad_account"}},
    {"DamagedAccounts",
     "a.com,<148>,DIRECT\na.com,7.73E+20,DIRECT",
     {"a.com|<148>|DIRECT|", "a.com|7.73E+20|DIRECT|", "1:odd_account", "2:odd_account"}},
    {"NoteInFourthField", "a.com,1,DIRECT,(video)", {one + "(video)", "1:odd_certification"}},
    {"GluedRecords",
     "a.com,1,DIRECT,f0b.com,2,RESELLER",
     {one + "f0b.com", "1:odd_certification", "1:extra_fields"}},
    {"TagNamesInDomains", "html.divbody.com,1,DIRECT", {"html.divbody.com|1|DIRECT|"}},
    {"StrayBytes",
     "a.com,1,DIRECT # \xff\nb.com,\xe9,DIRECT\nb.com,2,RESELLER,\x80",
     {one, two + "\x80", "2:bad_account", "3:odd_certification"}},
    {"WebPage", "# x\n\n <html>\na.com,1,DIRECT", {"3:markup"}},
    {"LaterMarkup", "a.com,1,DIRECT\n<br>", {one, "2:too_few_fields"}},
    {"EqualSignsInRecords", "a.com,1,DIRECT;k=v,w\nb.com,x=y,DIRECT", {one, "b.com|x=y|DIRECT|"}},
    {"Utf16",
     "\xff\xfe"
     "a\0.\0c\0o\0m\0,\0"
     "1\0,\0D\0I\0R\0E\0C\0T\0"s,
     {one}},
    {"DamagedUtf16",
     "\xff\xfe"
     "a\0."s,
     {"0:damaged_utf16"}},
    {"Placeholder",
     "PlaceHolder.example.com, Placeholder, DIRECT, placeholder\na.com,1,DIRECT",
     {one}},
};

class Mess : public testing::TestWithParam<std::size_t> {};

TEST_P(Mess, IsHandled) {
  EXPECT_EQ(outcome_of(cases[GetParam()].text), cases[GetParam()].outcome);
}

INSTANTIATE_TEST_SUITE_P(Parser, Mess, testing::Range<std::size_t>(0, cases.size()),
                         [](const auto& each) { return cases[each.param].name; });

TEST(Parser, NeedsARecordThePlaceholderOrAKnownVariable) {
  for (const char* text : {"", "# a.com,1,DIRECT", "colour=red", "Not found", "<p>\ncontact=x"}) {
    EXPECT_FALSE(parse(text).usable) << text;
  }
  for (const char* text :
       {"a.com,1,DIRECT", "Contact = x", "placeholder.example.com,placeholder,DIRECT"}) {
    EXPECT_TRUE(parse(text).usable) << text;
  }
}

TEST(Parser, PointsIntoTheTextAndKeepsExtensions) {
  const std::string text = "a.com, 1, DIRECT, f0; k=v # note";
  const File file = parse(text);
  EXPECT_EQ(file.records.at(0).system.data(), text.data());
  EXPECT_EQ(file.records.at(0).extension, "k=v");
}

TEST(Parser, CountsProblemsPastThoseThatItKeeps) {
  const File file = parse("x\ny\nz", {.problems_max = 2});
  EXPECT_EQ(file.problems.size(), 2U);
  EXPECT_EQ(file.problem_count, 3U);
}

// A leading tab sends a line past the quick reader, to the general rules.
TEST(Parser, ReadsTheSameQuicklyAndSlowly) {
  std::mt19937 random{1};
  const std::string letters = "aZ09.-_ ,;#=:/<\t\r\xa0\x0e\0"s;
  std::size_t with_records = 0;
  for (int round = 0; round < 30'000; ++round) {
    std::string line =
        fmt::format("{}.b-c.de, {}, {}{}", std::string(1 + random() % 30, 'a'),
                    std::string(1 + random() % 40, '1'), random() % 2 ? "DIRECT" : "Reseller",
                    random() % 2 ? "" : ", f0");
    for (auto edits = random() % 3; edits > 0; --edits) {
      line.replace(random() % (line.size() + 1), random() % 3, random() % 2,
                   letters[random() % letters.size()]);
    }
    const Lines outcome = outcome_of(line);
    ASSERT_EQ(outcome, outcome_of('\t' + line)) << line;
    with_records += !outcome.empty() && outcome[0].find('|') != std::string::npos;
  }
  EXPECT_GT(with_records, 15'000U);
}

TEST(Variables, AreKeptWholeWithFoldedNamesAndDomains) {
  const File file = parse("contact = A, b; c=D # x\n# subdomain=a.b.com\nOwnerDomain=B.Com\nX-y=Z");
  Lines variables;
  for (const auto& [name, value, line] : file.variables) {
    variables.push_back(fmt::format("{}:{}={}", line, name, value));
  }
  EXPECT_EQ(variables, (Lines{"1:CONTACT=A, b; c=D", "3:OWNERDOMAIN=b.com", "4:X-Y=Z"}));
}

TEST(Variables, NameSubdomainsOnlyInTheAdsTxtOfTheirRoot) {
  const File file = parse("subdomain=x.a.com\nsubdomain=x.other.com\nsubdomain=y.x.a.com");
  EXPECT_EQ(Declarations::of(file, {Kind::ads_txt, "a.com"}).subdomains,
            (Lines{"x.a.com", "y.x.a.com"}));
  EXPECT_EQ(Declarations::of(file, {Kind::ads_txt, "x.a.com"}).subdomains, Lines{});
  EXPECT_EQ(Declarations::of(file, {Kind::app_ads_txt, "a.com"}).subdomains, Lines{});
}

TEST(Variables, GiveTheFirstOwnerAndTheManagersThatAreNotDisputed) {
  const auto pack = [](const char* text) {
    return PackedDeclarations::pack(Declarations::of(parse(text), {}));
  };
  const std::string bytes = pack(
      "ownerdomain=first.com\nownerdomain=second.com\nmanagerdomain=all.com\nmanagerdomain=ALL."
      "com\n"
      "managerdomain=fr.com, fr\nmanagerdomain=x.com,DE\nmanagerdomain=y.com,DE\n"
      "inventorypartnerdomain=p.com\ninventorypartnerdomain=p.com.au");
  const PackedDeclarations declared{bytes};
  EXPECT_EQ(declared.owner(), "first.com");
  EXPECT_EQ(declared.manager_in("FR"), "fr.com");
  EXPECT_EQ(declared.manager_in("US"), "all.com");
  EXPECT_EQ(declared.manager_in("DE"), "");
  EXPECT_TRUE(declared.has_partner("p.com") && declared.has_partner("p.com.au"));
  EXPECT_FALSE(declared.has_partner("p.co") || declared.has_subdomain("p.com"));
  EXPECT_EQ(PackedDeclarations{pack("managerdomain=a.com\nmanagerdomain=b.com")}.manager_in(""),
            "");
}

TEST(Hosts, AreReadFromUrlsAndNames) {
  for (const auto& [text, host] : std::vector<std::pair<std::string, std::string>>{
           {" HTTPS://u:p@News.Example.COM.:8443/a?b#c", "news.example.com"},
           {"//example.com", "example.com"},
           {"example.com/a//b", "example.com"},
           {"example.com?u=http://other.com", "example.com"},
           {"http://example.com\\@other.com", "example.com"},
           {"B\u00fccher.example", "xn--bcher-kva.example"},
           {"10.0.0.1", ""},
           {"http://[::1]/", ""},
           {"localhost", ""},
           {"a b.com", ""}}) {
    EXPECT_EQ(host_of(text), host) << text;
  }
}

TEST(Hosts, HaveTheRootsOfThePublicSuffixList) {
  for (const auto& [host, root] :
       std::vector<std::pair<std::string, std::string>>{{"a.b.example.co.uk", "example.co.uk"},
                                                        {"a.name.github.io", "name.github.io"},
                                                        {"a.b.c.ck", "b.c.ck"},
                                                        {"a.www.ck", "www.ck"},
                                                        {"a.b.unlisted", "b.unlisted"},
                                                        {"co.uk", ""},
                                                        {"", ""}}) {
    EXPECT_EQ(root_of(host), root) << host;
  }
}

TEST(Hosts, OfDevelopersKeepOneLabelBelowTheRoot) {
  EXPECT_EQ(developer_host_of("https://a.b.example.co.uk/x"), "b.example.co.uk");
  EXPECT_EQ(developer_host_of("https://a.www.example.com"), "example.com");
  EXPECT_EQ(developer_host_of("m.example.com"), "example.com");
  EXPECT_EQ(developer_host_of("games.example.com"), "games.example.com");
}

TEST(Listings, HaveOneNameForManyUrls) {
  EXPECT_EQ(listing_name_of("https://play.google.com/store/apps/details?hl=de&id=com.a.B&gl=x"),
            "play.google.com/store/apps/details?id=com.a.B");
  EXPECT_EQ(listing_name_of("https://itunes.apple.com/us/app/idle-game/id123?mt=8"),
            "apps.apple.com/app/id123");
  EXPECT_EQ(listing_name_of("https://apps.apple.com/us/developer/id123"),
            "apps.apple.com/us/developer/id123");
  EXPECT_EQ(listing_name_of("http://Store.example/app?x=1#top"), "store.example/app?x=1");
}

}  // namespace
}  // namespace crosstalk::adstxt
