#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sqlite3.h>

#include <atomic>
#include <random>
#include <set>
#include <thread>

#include "world.hpp"

namespace crosstalk::adstxt {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Stored : public World {
 protected:
  void edit(const char* sql) {
    sqlite3* file = nullptr;
    sqlite3_open((folder / "directory.sqlite").c_str(), &file);
    EXPECT_EQ(sqlite3_exec(file, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(file);
  }
};

Lines names_of(const std::vector<Entry>& entries) {
  Lines names;
  for (const Entry& entry : entries) names.push_back(entry.source.name);
  return names;
}

TEST_F(Stored, SiteComesBackWholeAfterARestart) {
  const std::string odd(100, 'c');
  const Fetch full{
      Outcome::fetched, "fine",  now,      3,    now + 1h, "http://a.com/ads.txt", true,
      now - 1s,         "\"e\"", "Monday", ~0ULL};
  const std::string text = "z.com,1,RESELLER," + odd + "\nb.com,2,DIRECT,f0\ncontact=Us\noops";
  directory->put({{{.name = "a.com"}, full, std::make_shared<File>(parse_and_keep(text))}},
                 {{"pass", "7"}});
  restart();
  const Site site = directory->site_or_root({.name = "www.a.com"}).value();
  EXPECT_EQ(site.fetch, full);
  ASSERT_EQ(site.file.records.size(), 2U);
  EXPECT_EQ(site.file.records[0].certification, "f0");
  EXPECT_EQ(site.file.records[1].certification, odd);
  EXPECT_EQ(site.file.records[1].relationship, Relationship::reseller);
  EXPECT_EQ(site.file.variables.at(0).value, "Us");
  EXPECT_EQ(site.file.problems.at(0).text, "oops");
  EXPECT_EQ(directory->note("pass"), "7");
  EXPECT_EQ(directory->sequence(), 1U);
}

TEST_F(Stored, SourcesComeDueInOrderAndInPages) {
  publish("later.com", ours);
  EXPECT_EQ(directory->add(
                std::vector<Source>{{.name = "a.com"}, {.name = "b.com"}, {.name = "later.com"}}),
            2U);
  EXPECT_EQ(ask({.domain = "a.com"}), unknown);
  const std::vector<Entry> page = directory->due(now, 1);
  EXPECT_EQ(names_of(page), Lines{"a.com"});
  EXPECT_EQ(names_of(directory->due(now, 9, &page.back())), Lines{"b.com"});
  EXPECT_EQ(names_of(directory->due(now + 1h, 9, &page.back())), (Lines{"b.com", "later.com"}));
  lose("b.com");
  lose("a.com");
  EXPECT_EQ(directory->next_expiry(), now + 1h);
  EXPECT_EQ(names_of(directory->changed_after(1, 9)), (Lines{"b.com", "a.com"}));
}

TEST_F(Stored, PutThatFailsChangesNothing) {
  publish("a.com", theirs);
  edit("CREATE TRIGGER broken BEFORE UPDATE ON progress BEGIN SELECT RAISE(FAIL, 'full'); END");
  EXPECT_THROW(publish("a.com", "ssp.com, 1, DIRECT, f0"), std::runtime_error);
  EXPECT_EQ(ask({.domain = "a.com"}), unauthorised);
  edit("DROP TRIGGER broken");
  publish("b.com", "ssp.com, 1, DIRECT, f0");
  restart();
  EXPECT_EQ(ask({.domain = "a.com"}), unauthorised);
  EXPECT_EQ(ask({.domain = "b.com"}), authorised);
  EXPECT_EQ(directory->site({.name = "b.com"})->file.records.at(0).certification, "f0");
}

TEST_F(Stored, FolderHasOneWriterAndReadersOfOneMoment) {
  publish("a.com", ours);
  EXPECT_THAT([this] { Directory{folder}; },
              ThrowsMessage<std::runtime_error>(HasSubstr("Another inventory")));
  const Directory reader{folder, Directory::Mode::read};
  publish("a.com", theirs);
  publish("a.com", "ssp.com, 3, DIRECT");
  EXPECT_EQ(reader.site({.name = "a.com"})->file.records.at(0).account, "1");
}

TEST_F(Stored, NewerOrDamagedFormatIsRefused) {
  publish("a.com", ours);
  edit("DELETE FROM accounts");
  EXPECT_THAT([this] { restart(); }, ThrowsMessage<std::runtime_error>(HasSubstr("damaged")));
  edit("PRAGMA user_version = 2");
  EXPECT_THAT([this] { restart(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("newer Crosstalk")));
}

// Accounts come and go all the time here, so their numbers are used again and again.
TEST_F(Stored, IndexAgreesWithPlainSetsThroughChangesAndRestarts) {
  constexpr unsigned accounts = 150;
  std::mt19937 random{1};
  std::map<std::string, std::set<unsigned>> model;
  for (int round = 0; round < 400; ++round) {
    const std::string host = fmt::format("site{}.com", random() % 20);
    std::string text;
    model[host].clear();
    for (auto left = random() % 20; left > 0; --left) {
      const unsigned code = *model[host].insert(random() % (2UL * accounts)).first;
      text += fmt::format("ssp.com,{},{}\n", code / 2, code % 2 ? "RESELLER" : "DIRECT");
    }
    text.empty() ? lose(host) : publish(host, text);
    if (round % 97 == 0) restart();
    if (round % 20 != 0) continue;
    for (const auto& [domain, codes] : model) {
      for (unsigned account = 0; account < accounts; ++account) {
        ask({.domain = domain, .account = std::to_string(account)});
        ASSERT_EQ(answer.listed,
                  (Listed{codes.contains(2 * account), codes.contains(2 * account + 1)}))
            << round;
      }
    }
  }
}

TEST_F(Stored, ReaderKeepsWhatItFoundAndHoldsUpNoWriter) {
  publish("a.com", ours);
  const Index::Reader reader{directory->index()};
  const HeldFile& old = *reader.file(Kind::ads_txt, "a.com");
  for (int account = 2; account < 50; ++account) {
    publish("a.com", fmt::format("ssp.com, {}, DIRECT", account));
    EXPECT_FALSE(reader.find(old, {Accounts::name_of("ssp.com", std::to_string(account))}));
  }
  EXPECT_TRUE(reader.find(old, {Accounts::name_of("ssp.com", "1")}));
}

TEST_F(Stored, LookupsStayRightDuringRefreshes) {
  publish("a.com", ours);
  std::atomic<bool> done = false;
  std::thread writer{[&] {
    for (int round = 0; round < 600; ++round) {
      publish("a.com", ours + fmt::format("ssp.com, passing{}, DIRECT", round));
      publish(fmt::format("site{}.com", round), fmt::format("ssp.com, lasting{}, DIRECT", round));
      round % 2 == 0 ? publish("b.com", theirs) : lose("b.com");
    }
    done = true;
  }};
  std::size_t wrong = 0;
  while (!done) {
    wrong += ask({.domain = "a.com"}) != authorised;
    wrong += ask({.domain = "a.com", .account = "2"}) != unauthorised;
    wrong += ask({.domain = "b.com", .account = "2"}) == unauthorised;
  }
  writer.join();
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace crosstalk::adstxt
