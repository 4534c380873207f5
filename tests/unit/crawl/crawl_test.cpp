#include <gmock/gmock.h>

#include "crawl/domain_list.hpp"
#include "crawl/insert_query.hpp"
#include "crawl/listing.hpp"
#include "crawl/politeness.hpp"
#include "crawl/properties.hpp"
#include "crawl/visit.hpp"
#include "http_client/public_address.hpp"
#include "postgres/connection.hpp"

namespace crosstalk::crawl {
namespace {

using adstxt::Kind;
using adstxt::Outcome;
using http_client::Failure;
using http_client::Reply;
using testing::ElementsAre;

constexpr WallTime noon = from_epoch_ms(1'502'798'400'000);  // 2017-08-15 12:00:00.

TEST(AddressGuard, LetsOnlyPublicAddressesPass) {
  for (const char* address : {"1.1.1.1", "172.32.0.1", "100.128.0.1", "223.255.255.1",
                              "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"}) {
    EXPECT_TRUE(http_client::is_public_address(address)) << address;
  }
  for (const char* address : {"0.0.0.0",
                              "10.1.2.3",
                              "100.100.100.200",
                              "127.0.0.1",
                              "168.63.129.16",
                              "169.254.169.254",
                              "172.31.255.255",
                              "192.0.0.192",
                              "192.168.0.1",
                              "198.19.0.1",
                              "224.0.0.1",
                              "255.255.255.255",
                              "::",
                              "::1",
                              "::127.0.0.1",
                              "::ffff:10.0.0.1",
                              "64:ff9b::a00:1",
                              "64:ff9b:1::1",
                              "2001::1",
                              "2002:a00:1::",
                              "fd00:ec2::254",
                              "fe80::1",
                              "fe80::1%eth0",
                              "ff02::1",
                              "8.8.8.0/24",
                              "example.com",
                              ""}) {
    EXPECT_FALSE(http_client::is_public_address(address)) << address;
  }
}

TEST(DomainList, IsReadAsPeopleKeepIt) {
  for (const char* text : {
           "a.example\nb.example",
           "\xEF\xBB\xBFurl\r\n\r\n HTTP://A.example:80/x?y=1,2 \r\n,,\r\n\"b.example.\"\r\n",
           "1,a.example\r2,b.example\r",
           "1. a.example\n2. b.example # new\n# c.example",
           "Our sites\nOwner\tDomain\nc.example\ta.example\nd.example\tb.example",
           "GlobalRank,Domain,TLD\n1,a.example,co.uk\n2,b.example,com",
           "\"Acme, c.example\";ads@d.example;a.example\nB|b.example|9.5",
           "a.example, b.example",
           "#N/A,a.example\n#REF!,b.example\n#3,c.example",
       }) {
    const DomainList list = read_domain_list(text);
    EXPECT_THAT(list.hosts, ElementsAre("a.example", "b.example")) << text;
    EXPECT_TRUE(list.skipped.empty()) << text;
  }
  const DomainList odd = read_domain_list("bücher.example\n10.0.0.1\nco.uk\nlocalhost");
  EXPECT_THAT(odd.hosts, ElementsAre("xn--bcher-kva.example"));
  ASSERT_EQ(odd.skipped.size(), 3);
  EXPECT_EQ(odd.skipped[1].line, 3);
}

TEST(Properties, FollowJavasRules) {
  const Properties read = read_properties(
      "# a=\\\n! b\n c = x\\\r\n   y \nd:C\\:\\\\\ne f=g\nh\\ i=\\u00e9\\t#\nj\nk=1\nk=2\\");
  EXPECT_EQ(
      read,
      (Properties{
          {"c", "xy "}, {"d", "C:\\"}, {"e", "f=g"}, {"h i", "é\t#"}, {"j", ""}, {"k", "2"}}));
}

TEST(Rows, HaveTheOldCrawlersDatesWithTheMinutesPutRight) {
  std::string output;
  const adstxt::File file = adstxt::parse("seller.example, 007, DIRECT");
  append_output_lines(output, {"www.example.com", noon + 3h + 41min + 16s, file.records});
  EXPECT_EQ(output, "2017-8-15 15:41:16,www.example.com,seller.example,007,DIRECT,\n");
  EXPECT_EQ(day_number(from_epoch_ms(1'483'228'800'000)), 6211);
}

TEST(InsertQuery, RepeatsItsValuesAndKnowsWhereToLookForThem) {
  const InsertQuery query{
      "insert into r (a, d, s) values (lower(:accType), :insertDate::date, :sourceDomain);",
      InsertQuery::Marks::numbered};
  const adstxt::File file = adstxt::parse("x.a,1,DIRECT\nx.a,2,RESELLER\nx.a,3,DIRECT");
  Rows rows{"a.example", noon, file.records};
  EXPECT_EQ(query.probe(rows)->sql, "SELECT 1 FROM r  WHERE  d =  $1::date AND  s =  $2 LIMIT 1");
  const auto first = query.take(rows);
  EXPECT_EQ(first.sql,
            "insert into r (a, d, s) values (lower($1), $2::date, $3), (lower($4), $5::date, $6)");
  EXPECT_EQ(first.values.at(3), "RESELLER");
  EXPECT_THAT(query.take(rows).values, ElementsAre("DIRECT", "2017-08-15 12:00:00", "a.example"));
  EXPECT_TRUE(rows.records.empty());
}

TEST(PostgresLogin, ComesFromAJdbcUrl) {
  EXPECT_EQ(
      postgres::Login::parse("jdbc:postgresql://a,[::1]:7/d%20b?password=p%26&ssl=true")->keywords,
      (Properties{{"host", "a,::1"},
                  {"port", "5432,7"},
                  {"dbname", "d b"},
                  {"password", "p&"},
                  {"sslmode", "verify-full"}}));
  EXPECT_FALSE(postgres::Login::parse("jdbc:postgresql://host"));
}

TEST(Expiry, ObeysCacheHeadersWithinAnHourAndAWeek) {
  const auto lifetime = [](const Reply& reply) { return Expiry{}.lifetime(reply, noon); };
  const std::string evening = "Tue, 15 Aug 2017 18:00:00 GMT";
  EXPECT_EQ(lifetime({}), 168h);
  EXPECT_EQ(lifetime({.expires = evening}), 6h);
  EXPECT_EQ(lifetime({.expires = evening, .date = "Tue, 15 Aug 2017 15:00:00 GMT"}), 3h);
  EXPECT_EQ(lifetime({.cache_control = "public, Max-Age=7200", .expires = evening}), 2h);
  EXPECT_EQ(lifetime({.cache_control = "max-age=14400", .age = "3600"}), 3h);
  EXPECT_EQ(lifetime({.cache_control = "max-age=99999999999999999999"}), 168h);
  EXPECT_EQ(lifetime({.cache_control = "max-age=86400, no-cache"}), 1h);
  EXPECT_EQ(lifetime({.expires = "0"}), 1h);
  EXPECT_EQ(retry_after({.status = 503, .retry_after = evening}, noon), 6h);
}

// One source, visited again and again.
struct Story {
  adstxt::Entry known;
  Rules rules;
  RobotsCache robots{"Crosstalk"};
  WallTime now = noon;

  const adstxt::Fetch& visit(std::vector<Reply> replies) {
    Visit visit{known, rules, robots};
    for (Reply& reply : replies) {
      const http_client::Fetch fetch = visit.request(now).value();
      if (fetch.stream) fetch.stream(reply.body);
      visit.take(reply, now);
    }
    const adstxt::Change& change = visit.change().value();
    if (!std::holds_alternative<adstxt::Keep>(change.copy)) {
      known.has_copy = !std::holds_alternative<adstxt::Drop>(change.copy);
    }
    return known.fetch = change.fetch;
  }
};

const Reply file{
    .status = 200, .media_type = "text/plain", .etag = "1", .body = "x.example, 1, DIRECT"};
const Reply not_found{.status = 404};

TEST(Visit, AFailingNameKeepsTheCopyAndBacksOffUntilItIsTooOld) {
  Story story{{{Kind::ads_txt, "a.example"}}};
  story.visit({file});
  for (const Duration wait : {5min, 20min, 80min}) {
    EXPECT_EQ(story.visit({{Failure::name}}).expires_at, noon + wait);
  }
  EXPECT_EQ(story.known.fetch.outcome, Outcome::dns_failure);
  EXPECT_TRUE(story.known.has_copy);
  story.now += 31 * 24h;
  story.visit({{Failure::name}});
  EXPECT_FALSE(story.known.has_copy);
}

TEST(Visit, A304RenewsTheExpiry) {
  Story story{{{Kind::ads_txt, "a.example"}}};
  story.visit({file});
  story.now += 100h;
  EXPECT_EQ(story.visit({{.status = 304}}).expires_at, noon + 268h);
  EXPECT_EQ(story.known.fetch.confirmed_at, story.now);
}

TEST(Visit, A404OverHttpDoesNotDropACopyWhileHttpsIsFailing) {
  Story story{{{Kind::ads_txt, "a.example"}}};
  story.visit({file});
  EXPECT_EQ(story.visit({{Failure::timeout}, not_found}).outcome, Outcome::timeout);
  EXPECT_TRUE(story.known.has_copy);
  EXPECT_EQ(story.visit({not_found, {Failure::connection}}).outcome, Outcome::not_found);
  EXPECT_FALSE(story.known.has_copy);
}

TEST(Visit, AShortRetryAfterDoesNotShortenTheBackoff) {
  Story story{{{Kind::ads_txt, "a.example"}}};
  EXPECT_EQ(story.visit({{.status = 503, .retry_after = "2"}}).expires_at, noon + 5min);
  EXPECT_TRUE(is_asked_to_wait(story.known.fetch, noon + 1s));
  EXPECT_FALSE(is_asked_to_wait(story.known.fetch, noon + 2s));
  EXPECT_EQ(story.visit({{.status = 429, .retry_after = "7200"}}).expires_at, noon + 2h);
}

TEST(Visit, RecordsADowngrade) {
  Story story{{{Kind::ads_txt, "a.example"}}};
  EXPECT_TRUE(story.visit({{.status = 308, .location = "http://a.example/x"}, file}).downgraded);
}

TEST(Visit, A404KeepsASellersJson) {
  Story story{{{Kind::sellers_json, "x.example"}}};
  story.visit({{.status = 200, .media_type = "application/json", .body = R"({"sellers": []})"}});
  EXPECT_EQ(story.visit({not_found, not_found}).outcome, Outcome::not_found);
  EXPECT_TRUE(story.known.has_copy);
}

TEST(Turns, OneVisitorAtATimeWithAPause) {
  Turns turns{1s};
  const SteadyTime start{};
  turns.ask("a", 1);
  turns.ask("a", 2);
  turns.ask("b", 3);
  EXPECT_EQ(turns.grant(start), 1);
  EXPECT_EQ(turns.grant(start), 3);
  turns.release("a", start);
  EXPECT_EQ(turns.grant(start + 999ms), std::nullopt);
  EXPECT_EQ(turns.grant(start + 1s), 2);
}

TEST(Respites, AHostThatKeepsTimingOutIsLeftAloneForAWhile) {
  Respites respites;
  const http_client::Url url{.secure = true, .host = "a.example"};
  for (int timeouts = 0; timeouts < 3; ++timeouts) {
    EXPECT_FALSE(respites.excuse(url, noon));
    respites.note(url, {Failure::timeout}, noon);
  }
  EXPECT_TRUE(respites.excuse(url, noon + 4min));
  EXPECT_FALSE(respites.excuse({.secure = false, .host = "a.example"}, noon));
  EXPECT_FALSE(respites.excuse(url, noon + 5min));
}

TEST(Robots, OurGroupAndTheLongestRuleWin) {
  const char* text =
      "User-agent: *\nDisallow: /\n\nuser-agent: a\nUser-Agent: crosstalk\n"
      "Disallow: /store\nAllow: /store/apps # x\nDisallow: /*.pdf$\n";
  const Robots ours{text, "Crosstalk"};
  EXPECT_TRUE(ours.allows("/store/apps/details?id=1"));
  EXPECT_TRUE(ours.allows("/a.pdf?x"));
  EXPECT_FALSE(ours.allows("/store/books"));
  EXPECT_FALSE(ours.allows("/a/b.pdf"));
  EXPECT_FALSE(Robots(text, "Other").allows("/store/apps"));
}

TEST(Listing, TagsInCommentsAndScriptsDoNotCount) {
  const std::string forged =
      R"(<meta name="appstore:developer_url" content="https://evil.example">)";
  const std::string real =
      R"(<meta name=appstore:developer_url content="http://www.a.example/?a>b">)";
  EXPECT_EQ(
      read_listing("<!--" + forged + "--><script>" + forged + "</script>" + real)->developer_host,
      "a.example");
  EXPECT_FALSE(read_listing("<html></html>"));
}

std::optional<adstxt::SellerList> read_sellers(std::string_view text, std::size_t piece_size) {
  SellersReader reader;
  for (std::size_t at = 0; at < text.size(); at += piece_size)
    reader.read(text.substr(at, piece_size));
  return reader.finish();
}

TEST(SellersReader, ReadsTheSameInPiecesOfAnySize) {
  const std::string_view text =
      "\xEF\xBB\xBF"
      R"({"name": "sellers", "identifiers": [{"seller_id": "no"}], "ext": {"sellers": [{"seller_id": "no"}]},
      "sellers": [{"name": "}\"]\\", "seller_id": 123456789012345678901234, "seller_type": "both", "domain": "a.example"},
      "{", null, {"ext": {"seller_id": "no"}, "seller_id": "\u0041", "is_confidential": true, "domain": null}]} )";
  for (const std::size_t piece_size : {1, 7, 9999}) {
    const adstxt::SellerIndex sellers{read_sellers(text, piece_size).value()};
    EXPECT_EQ(sellers.size(), 2);
    EXPECT_EQ(sellers.find("123456789012345678901234").value().type, adstxt::SellerType::both);
    EXPECT_EQ(sellers.find("123456789012345678901234").value().domain, "a.example");
    EXPECT_TRUE(sellers.find("A").value().confidential);
  }
  for (std::size_t size = 0; size + 1 < text.size(); ++size) {
    EXPECT_FALSE(read_sellers(text.substr(0, size), 9999)) << size;
  }
  EXPECT_FALSE(read_sellers(R"({"error": "down"})", 99));
  EXPECT_FALSE(read_sellers("<html>{\"sellers\": []}", 99));
}

}  // namespace
}  // namespace crosstalk::crawl
