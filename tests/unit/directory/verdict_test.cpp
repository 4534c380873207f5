#include <fmt/core.h>
#include <gmock/gmock.h>

#include "adstxt/host.hpp"
#include "adstxt/request.hpp"
#include "world.hpp"

namespace crosstalk::adstxt {
namespace {

using testing::HasSubstr;

using Sites = World;

TEST_F(Sites, AreUnknownUntilFetchedAndAreAskedFor) {
  EXPECT_EQ(ask({.domain = "https://WWW.News.co.uk/"}), unknown);
  EXPECT_EQ(wanted, (std::vector<Source>{{Kind::ads_txt, "news.co.uk"}}));
  EXPECT_EQ(ask({.domain = "co.uk"}), "inconclusive no_domain");
  EXPECT_EQ(ask({.domain = "10.0.0.1"}), "inconclusive no_domain");
  EXPECT_EQ(wanted.size(), 1U);
}

TEST_F(Sites, AuthoriseExactlyWhatTheyList) {
  publish("a.com", "ssp.com,Ab,DIRECT\nssp.com,Ab,RESELLER\nssp.com,007,RESELLER\nb.com,1,DIRECT");
  EXPECT_EQ(ask({.domain = "www.a.com", .system = "SSP.com", .account = "Ab"}), authorised);
  EXPECT_EQ(answer.listed, (Listed{true, true}));
  EXPECT_EQ(ask({.domain = "a.com", .account = "007"}), authorised);
  EXPECT_EQ(answer.listed, (Listed{.reseller = true}));
  for (const char* account : {"ab", "7", "1", "A"}) {
    EXPECT_EQ(ask({.domain = "a.com", .account = account}), unauthorised) << account;
  }
  EXPECT_EQ(judge().answer({.domain = "a.com", .account = "Ab"}).reason, Reason::no_seller);
}

TEST_F(Sites, MatchAnAccountAsWrittenOrPercentDecoded) {
  publish("a.com", "ssp.com, a%2Cb+c, DIRECT");
  EXPECT_EQ(ask({.domain = "a.com", .account = "a%2Cb+c"}), authorised);
  EXPECT_EQ(ask({.domain = "a.com", .account = "a,b+c"}), authorised);
  EXPECT_EQ(ask({.domain = "a.com", .account = "a,b c"}), unauthorised);
  EXPECT_EQ(directory->site({.name = "a.com"})->file.records.size(), 1U);
}

TEST_F(Sites, WithOnlyThePlaceholderAuthoriseNobody) {
  publish("a.com", "placeholder.example.com, placeholder, DIRECT, placeholder");
  EXPECT_EQ(ask({.domain = "a.com", .system = "placeholder.example.com", .account = "placeholder"}),
            unauthorised);
}

TEST_F(Sites, KeepTheirLastGoodCopyUntilItIsTooOldOrGone) {
  publish("a.com", ours);
  directory->put({{{.name = "a.com"}, fetch(Outcome::http_error), Keep{}}});
  now += policy.age_max;
  EXPECT_EQ(ask({.domain = "a.com"}), authorised);
  EXPECT_EQ(answer.age, policy.age_max);
  EXPECT_EQ(answer.outcome, Outcome::http_error);
  now += 1s;
  EXPECT_EQ(ask({.domain = "a.com"}), "non-participating file_too_old");
  directory->put({{{.name = "a.com"}, fetch(Outcome::not_modified), Keep{}}});
  EXPECT_EQ(ask({.domain = "a.com"}), authorised);
  lose("a.com");
  EXPECT_EQ(ask({.domain = "a.com"}), "non-participating no_file");
  EXPECT_EQ(ask({.domain = "a.com", .partner = "p.com"}), "inconclusive no_file");
}

TEST_F(Sites, YieldToTheLongestDeclaredSubdomainThatHasAFile) {
  publish("a.com", ours + "subdomain=x.a.com\nsubdomain=y.x.a.com\nsubdomain=gone.a.com");
  publish("undeclared.a.com", theirs);
  EXPECT_EQ(ask({.domain = "undeclared.a.com"}), authorised);
  EXPECT_EQ(ask({.domain = "x.a.com"}), unknown);
  publish("x.a.com", theirs);
  publish("y.x.a.com", "ssp.com, 3, DIRECT");
  lose("gone.a.com");
  EXPECT_EQ(ask({.domain = "deep.x.a.com"}), unauthorised);
  EXPECT_EQ(ask({.domain = "z.y.x.a.com", .account = "3"}), authorised);
  EXPECT_EQ(ask({.domain = "gone.a.com"}), authorised);
  EXPECT_EQ(judge().domains_of("ssp.com", "1"), (Lines{"a.com", "www.a.com"}));
  EXPECT_EQ(judge().domains_of("SSP.com", "2"), Lines{"x.a.com"});
  EXPECT_EQ(judge().domains_of("ssp.com", "2", Listed::as("reseller")), Lines{});
}

TEST_F(Sites, DoNotSpeakForTheTenantsOfAPublicSuffix) {
  publish("amazonaws.com", ours);
  EXPECT_EQ(ask({.domain = "bucket.s3.amazonaws.com"}), unknown);
}

TEST_F(Sites, TakeTheHostOfThePageOnlyBelowTheDomain) {
  publish("a.com", ours + "subdomain=x.a.com");
  publish("x.a.com", theirs);
  EXPECT_EQ(ask({.domain = "a.com", .page = "https://x.a.com/story"}), unauthorised);
  EXPECT_EQ(ask({.page = "https://a.com/story"}), authorised);
  EXPECT_EQ(ask({.domain = "a.com", .page = "https://x-a-com.cdn.ampproject.org/c/x.a.com"}),
            authorised);
}

TEST_F(Sites, ShareWithADeclaredPartnerOnlyWhenTheRequestNamesIt) {
  publish("a.com", theirs + "inventorypartnerdomain=p.com");
  const Question through_partner{.domain = "a.com", .partner = "P.com"};
  EXPECT_EQ(ask(through_partner), unknown);
  lose("p.com");
  EXPECT_EQ(ask(through_partner), "inconclusive partner_has_no_file");
  EXPECT_EQ(ask({.domain = "a.com", .account = "2", .partner = "p.com"}), authorised);
  publish("p.com", "inventorypartnerdomain=q.com");
  publish("q.com", ours);
  EXPECT_EQ(ask(through_partner), "unauthorised not_listed_by_partner");
  EXPECT_EQ(ask({.domain = "a.com", .partner = "q.com"}), "unauthorised partner_not_declared");
  publish("p.com", ours);
  EXPECT_EQ(ask(through_partner), "authorised listed_by_partner");
  EXPECT_EQ(ask({.domain = "a.com"}), unauthorised);
}

class Apps : public World {
 protected:
  void list(const std::string& store_url, const App& app) {
    directory->put({{{Kind::app_listing, listing_name_of(store_url)}, fetch(), app}});
  }

  const std::string url = "https://play.google.com/store/apps/details?id=com.game";
  const Question game{.bundle = "com.game", .store_url = url};
};

TEST_F(Apps, LeadFromTheListingToTheDevelopersSubdomainThenRoot) {
  EXPECT_EQ(ask(game), unknown);
  list(url, {"games.dev.com", "com.game", "com.game"});
  EXPECT_EQ(ask(game), unknown);
  lose("games.dev.com", Kind::app_ads_txt);
  publish("dev.com", ours);  // Its ads.txt does not count.
  EXPECT_EQ(ask(game), unknown);
  EXPECT_EQ(wanted, (std::vector<Source>{{Kind::app_listing, listing_name_of(url)},
                                         {Kind::app_ads_txt, "games.dev.com"},
                                         {Kind::app_ads_txt, "dev.com"}}));
  publish("dev.com", ours, Kind::app_ads_txt);
  restart();
  EXPECT_EQ(ask(game), authorised);
  publish("games.dev.com", theirs + "inventorypartnerdomain=dev.com", Kind::app_ads_txt);
  EXPECT_EQ(ask(game), unauthorised);
  EXPECT_EQ(ask({.store_url = url, .partner = "dev.com"}), "authorised listed_by_partner");
}

TEST_F(Apps, CannotBorrowAListingOrBringTheirOwnStore) {
  list(url, {"dev.com", "com.game", "com.game"});
  list("https://fake.example/app", {"dev.com", "com.famous"});
  publish("dev.com", ours, Kind::app_ads_txt);
  EXPECT_EQ(ask({.bundle = "com.famous", .store_url = url}), "inconclusive bundle_mismatch");
  EXPECT_EQ(ask({.bundle = "com.famous", .store_url = "https://fake.example/app"}),
            "inconclusive store_not_trusted");
  EXPECT_EQ(ask({.bundle = "com.famous"}), "unknown no_store_url");
  EXPECT_TRUE(wanted.empty());
}

TEST_F(Apps, AreFoundByStoreAndIdOrByABundleThatIsNotAmbiguous) {
  list("https://store.example/en/42", {"dev.com", "com.game", "42"});
  publish("dev.com", ours, Kind::app_ads_txt);
  EXPECT_EQ(ask({.bundle = "42", .store_url = "https://store.example/de/42"}), authorised);
  EXPECT_EQ(ask({.bundle = "com.game"}), authorised);
  list(url, {"", "com.game"});
  EXPECT_EQ(ask({.bundle = "com.game"}), "unknown no_store_url");
  EXPECT_EQ(ask(game), "non-participating no_developer_site");
  lose(listing_name_of(url), Kind::app_listing);
  EXPECT_EQ(ask(game), "inconclusive no_listing");
}

// The publisher a.com sells through its manager, house.com, which sells through ssp.com.
class Chains : public World {
 protected:
  Chains() {
    publish("a.com",
            "house.com, h, DIRECT\nssp.com, 1, "
            "RESELLER\nownerdomain=owner.com\nmanagerdomain=house.com");
    sell("house.com", {{"h", SellerType::publisher, false, "https://www.Owner.com/"}});
    sell("ssp.com", {{"1", SellerType::intermediary, false, "house.com"}});
  }

  void sell(const std::string& system, const std::vector<Seller>& sellers) {
    SellerList list;
    for (const Seller& seller : sellers) list.add(seller);
    directory->put({{{Kind::sellers_json, system}, fetch(), list}});
  }

  // The checks that did not pass.
  Lines faults() {
    ask({.domain = "a.com", .chain = chain});
    const ChainChecks& all = *answer.chain;
    Lines lines;
    for (const auto& [name, check] : {std::pair{"form", all.form},
                                      {"last", all.last_node},
                                      {"listed", all.nodes_listed},
                                      {"known", all.sellers_known},
                                      {"first", all.first_seller},
                                      {"later", all.later_sellers},
                                      {"relationships", all.relationships}}) {
      if (check.result == Result::passed) continue;
      lines.push_back(fmt::format("{} {} {}", name, name_of(check.result), check.node.value()));
    }
    return lines;
  }

  Chain chain{{{"house.com", "h"}, {"SSP.com", "1"}}, true};
};

TEST_F(Chains, PassWhenEveryPartyAgrees) {
  restart();
  EXPECT_EQ(faults(), Lines{});
  EXPECT_TRUE(answer.chain->managed);
}

TEST_F(Chains, MustEndInTheSenderAndUseListedKnownSellers) {
  chain.nodes[1].account = "9";
  EXPECT_EQ(faults(), (Lines{"last failed 1", "listed failed 1", "known failed 1",
                             "later cannot_tell 1", "relationships cannot_tell 1"}));
  EXPECT_EQ(answer.verdict, Verdict::authorised);
}

TEST_F(Chains, MustStartAtTheOwnerIfComplete) {
  sell("house.com", {{"h", SellerType::both, false, "a.com"}});
  EXPECT_EQ(faults(), Lines{"first failed 0"});
  sell("house.com", {{"h", SellerType::intermediary, false, "owner.com"}});
  EXPECT_EQ(faults(), (Lines{"first failed 0", "relationships warning 0"}));
  chain.complete = false;
  EXPECT_EQ(faults(), (Lines{"first cannot_tell 0", "relationships warning 0"}));
}

TEST_F(Chains, TakeTheDomainAsOwnerIfNoneIsDeclared) {
  publish("a.com", "house.com, h, DIRECT\nssp.com, 1, RESELLER");
  sell("house.com", {{"h", SellerType::both, false, "a.com"}});
  EXPECT_EQ(faults(), Lines{});
  EXPECT_FALSE(answer.chain->managed);
}

TEST_F(Chains, MustLinkEachSellerToTheNodeBefore) {
  sell("ssp.com", {{"1", SellerType::intermediary, false, "other.com"}});
  EXPECT_EQ(faults(), Lines{"later failed 1"});
  sell("ssp.com", {{"1", SellerType::publisher, false, "house.com"}});
  EXPECT_EQ(faults(), (Lines{"later failed 1", "relationships warning 1"}));
  sell("ssp.com", {{"1", SellerType::publisher, false, "house.com"},
                   {"1", SellerType::intermediary, false, "house.com"}});
  EXPECT_EQ(faults(), Lines{});
}

TEST_F(Chains, NeverFailOnMissingOrConfidentialData) {
  sell("house.com", {{"h", SellerType::publisher, true}});
  directory->remove(std::vector<Source>{{Kind::sellers_json, "ssp.com"}});
  lose("a.com");
  EXPECT_EQ(faults(), (Lines{"listed cannot_tell 0", "known cannot_tell 1", "first cannot_tell 0",
                             "later cannot_tell 1", "relationships cannot_tell 0"}));
  EXPECT_EQ(wanted, (std::vector<Source>{{Kind::sellers_json, "ssp.com"}}));
}

class Requests : public Chains {
 protected:
  std::string post(const std::string& json, const Question& common = {.system = "ssp.com"}) {
    return Questions{policy.exchanges}.answer(json, common, [this](const Question& question) {
      return answer = judge().answer(question);
    });
  }

  const std::string site = R"("site":{"domain":"a.com","publisher":{"id":1}})";
  const std::string good =
      R"({"ver":"1.0","complete":1,"nodes":[{"asi":"ssp.com","sid":"1","hp":1}]})";
  const std::string bad = R"({"nodes":[{"asi":"https://ssp.com","sid":2}]})";
};

TEST_F(Requests, AreAnsweredWithTheReasonAndTheAge) {
  now += 90s;
  EXPECT_EQ(
      post('{' + site + '}'),
      R"({"verdict":"authorised","reason":"listed","message":"The file lists this seller.",)"
      R"("relationships":["RESELLER"],"domain":"a.com","file":"ads.txt","outcome":"fetched","age_s":90})");
}

TEST_F(Requests, HaveTheirChainWhereAnyVersionPutsIt) {
  for (const std::string& place :
       {R"("source":{"ext":{"schain":)" + bad + R"(},"schain":)" + good + '}',
        R"("ext":{"schain":)" + bad + R"(},"source":{"schain":null,"ext":{"schain":)" + good + "}}",
        R"("ext":{"schain":)" + good + '}'}) {
    EXPECT_THAT(post('{' + site + ',' + place + '}'),
                HasSubstr(R"("form":{"result":"passed"},"last_node":{"result":"passed"})"));
  }
  EXPECT_THAT(post('{' + site + R"(,"source":{"schain":)" + bad + "}}"),
              HasSubstr(R"("form":{"result":"failed"},"last_node":{"result":"failed","node":0})"));
}

TEST_F(Requests, HaveTheirPartnerWhereAnyVersionPutsIt) {
  publish("a.com", "inventorypartnerdomain=p.com");
  publish("p.com", ours);
  for (const std::string place :
       {R"("ext":{"inventorypartnerdomain":"p.com"})",
        R"("ext":{"inventorypartnerdomain":"q.com"},"inventorypartnerdomain":"p.com")"}) {
    post(R"({"site":{"page":"http://a.com/","publisher":{"id":"1"},)" + place + "}}");
    EXPECT_EQ(answer.reason, Reason::listed_by_partner);
  }
}

TEST_F(Requests, CannotVouchForThemselves) {
  post(R"({"app":{"domain":"a.com","bundle":"x","publisher":{"id":"1"}}})");
  EXPECT_EQ(answer.reason, Reason::no_store_url);
  post(R"({"system":"ssp.com",)" + site + R"(,"source":{"schain":)" + good + "}}", {});
  EXPECT_EQ(answer.reason, Reason::no_seller);
}

TEST_F(Requests, TakeTheSellerFromTheirReceiver) {
  post(R"({"exchange":"Nexage","request":{)" + site + "}}", {});
  EXPECT_EQ(answer.reason, Reason::listed);
  post(R"({"account":"2","request":{)" + site + "}}");
  EXPECT_EQ(answer.reason, Reason::not_listed);
}

TEST_F(Requests, ThatAreBadSpoilOnlyTheirOwnPlaceInABatch) {
  EXPECT_THAT(
      post(R"([7,{"exchange":"x"},{"domain":"a.com","account":"1"}])"),
      testing::StartsWith(
          R"([{"error":true,"message":"A question must be a JSON object."},)"
          R"({"error":true,"message":"That exchange is not in adstxt.exchanges."},{"verdict":"authorised")"));
  EXPECT_EQ(post("[]"), "[]");
  EXPECT_THROW(post("{"), BadQuestion);
  EXPECT_THROW(post(R"({"site":{},"app":{}})"), BadQuestion);
}

}  // namespace
}  // namespace crosstalk::adstxt
