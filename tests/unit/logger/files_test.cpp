#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <future>
#include <numeric>
#include <random>
#include <thread>

#include "core/random_id.hpp"
#include "log_files/journal.hpp"
#include "log_files/read_lines.hpp"
#include "logger/logger.hpp"
#include "zeromq/socket.hpp"

namespace crosstalk::log_files {
namespace {

using Lines = std::vector<std::string>;
using Contents = std::map<std::string, Lines>;

const log_lines::Partition wins{"wins", 0};
constexpr WallTime noon = from_epoch_ms(1'772'366'400'000);

class LogFolder : public testing::Test {
 protected:
  LogFolder() { create_directories(folder); }
  ~LogFolder() override { remove_all(folder); }

  Contents contents() const {
    Contents found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
      const std::string name = entry.path().lexically_relative(folder);
      if (name.starts_with('.') || !entry.is_regular_file()) continue;
      Lines& lines = found[name];
      read_lines(entry, [&lines](std::string_view line) { lines.emplace_back(line); });
    }
    return found;
  }

  bool write(Journal& journal, const std::string& name, const std::string& line,
             const log_lines::Moves& moves = {}, WallTime period_end = noon) {
    Batch batch{compressor, 0};
    batch.add({name, period_end, codec_of(name)}, line + '\n');
    return journal.commit(batch, moves);
  }

  // In memory, where a sync takes no time.
  const Path folder = Path{"/dev/shm"} / ("crosstalk-test-" + random_id());
  Compressor compressor{0};
};

TEST_F(LogFolder, OnlyOneLoggerMovesAPosition) {
  Journal one{folder, "out", {1h}};
  Journal other{folder, "out", {1h}};
  const log_lines::Position first{{1, 7, noon}};
  const log_lines::Position second{{2, 8, noon}, {first.last}, {5, 9, noon + 1s}};
  EXPECT_TRUE(write(one, "a.gz", "first", {{wins, {{}, first}}}));
  EXPECT_FALSE(write(other, "a.gz", "first", {{wins, {{}, first}}}));
  EXPECT_TRUE(write(other, "a.gz", "second", {{wins, {first, second}}}));
  EXPECT_EQ(contents(), (Contents{{"a.gz", {"first", "second"}}}));
  EXPECT_EQ(one.positions().at(wins), second);
}

TEST_F(LogFolder, OthersFilesAndClosedOnesAreLeftAlone) {
  write_file(folder / "a.log", "theirs\n");
  Journal journal{folder, "out", {1h, 10}};
  for (const auto* line : {"one", "two", "three"}) write(journal, "a.log", line);
  journal.close_periods(noon);
  write(journal, "a.log", "x");
  write(journal, "a.log/b.zst", "in the way");
  EXPECT_EQ(contents(), (Contents{{"a.log", {"theirs"}},
                                  {"a.1.log", {"one", "two"}},
                                  {"a.2.log", {"three"}},
                                  {"a.3.log", {"x"}},
                                  {"b.zst", {"in the way"}}}));
  journal.shelf().each_closed(WallTime::max(), [&](const ClosedFile& file) {
    journal.shelf().remove(file);
    return true;
  });
  EXPECT_EQ(contents(),
            (Contents{{"a.log", {"theirs"}}, {"a.3.log", {"x"}}, {"b.zst", {"in the way"}}}));
}

TEST_F(LogFolder, AFileThatNeverRotatesIsContinuedOrMadeAgain) {
  write_file(folder / "output.txt", "old\n");
  Journal journal{folder, "monitor", {}};
  write(journal, "output.txt", "new");
  rename(folder / "output.txt", folder / "moved.txt");
  write(journal, "output.txt", "newer");
  EXPECT_EQ(contents(), (Contents{{"moved.txt", {"old", "new"}}, {"output.txt", {"newer"}}}));
}

TEST(StateFiles, AreRefusedIfNewerOrDamaged) {
  const std::vector<Entry> entries{{"a b\n", -5, "x\n y"}, {"", 0, ""}};
  std::string text = encode(entries);
  EXPECT_EQ(decode(text, "f"), entries);
  EXPECT_THROW(decode(text.substr(0, text.size() - 3), "f"), std::runtime_error);
  text[text.find('1')] = '2';
  try {
    decode(text, "f");
    ADD_FAILURE();
  } catch (const std::runtime_error& refusal) {
    EXPECT_STREQ(refusal.what(),
                 "f has format 2, from a newer data-logger. This one reads format 1");
  }
}

// Three loggers read the same partition, and are killed and frozen at any instant.
TEST_F(LogFolder, KilledAndFrozenLoggersWriteEachRecordOnce) {
  const log_lines::Rotation rotation{1h, 400};
  const auto log_for_ever = [&] {
    Journal journal{folder, "out", rotation, 4ms};
    while (true) {
      try {
        const log_lines::Position from = journal.positions()[wins];
        const log_lines::Position to{{from.last.next + 3 + getpid() % 5, 1}};
        Batch batch{compressor, 0};
        for (std::int64_t number = from.last.next; number < to.last.next; ++number) {
          batch.add({fmt::format("{}/a.gz", number % 4), noon, Codec::gzip},
                    fmt::format("{}\n", number));
        }
        journal.commit(batch, {{wins, {from, to}}});
      } catch (const std::exception&) {
        std::this_thread::yield();  // It has lost its turn.
      }
    }
  };
  std::array<pid_t, 3> loggers{};
  const auto end = [](pid_t& logger) {
    if (logger > 0 && kill(logger, SIGKILL) == 0) waitpid(logger, nullptr, 0);
    logger = 0;
  };
  std::mt19937 chance{1};
  for (int fault = 0; fault < 600; ++fault) {
    pid_t& logger = loggers.at(chance() % loggers.size());
    if (logger == 0) logger = fork();
    if (logger == 0) log_for_ever();
    ASSERT_GT(logger, 0);
    std::this_thread::sleep_for(std::chrono::microseconds{chance() % 5000});
    const auto kind = chance() % 4;
    kind == 0 ? end(logger) : void(kill(logger, kind == 1 ? SIGSTOP : SIGCONT));
  }
  for (pid_t& logger : loggers) end(logger);

  std::vector<std::int64_t> expected(Journal{folder, "out", rotation}.positions()[wins].last.next);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<std::int64_t> found;
  for (const auto& [name, lines] : contents()) {
    EXPECT_LE(file_size(folder / name), 400U);
    for (const std::string& line : lines) found.push_back(std::stoll(line));
  }
  std::ranges::sort(found);
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(found, expected);
}

template <typename Condition>
bool eventually(Condition holds) {
  for (int tries = 0; tries < 3000; ++tries, std::this_thread::sleep_for(10ms)) {
    if (holds()) return true;
  }
  return false;
}

TEST(Loggers, ASlowOrThrowingOutputHoldsUpNoOther) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::atomic<int> heard = 0;
  std::atomic<int> sampled = 0;
  using logger::callback;
  using logger::Record;
  const logger::Settings settings{
      .routes = {{"slow", callback([&](const Record&) { released.wait(); })},
                 {"bad", callback([](const Record&) { throw std::runtime_error{"no"}; })},
                 {"quick", callback([&](const Record&) { ++heard; }), {"WIN", ""}},
                 {"tenth", callback([&](const Record&) { ++sampled; }), {"WIN", ""}, 0.1}}};
  Metrics metrics;
  logger::Logger logger{settings, metrics};
  for (int count = 0; count < 20'000; ++count) logger.log(count % 2 == 0 ? "WIN" : "BID", {"x"});
  EXPECT_TRUE(eventually([&] { return heard == 10'000; }));
  release.set_value();
  EXPECT_TRUE(logger.stop());
  EXPECT_NEAR(sampled, 1000, 250);
  EXPECT_EQ(logger.outputs()[0].records, 20'000);
  EXPECT_EQ(logger.outputs()[1].dropped.at("error"), 20'000);
}

TEST(Subscribers, FollowANameToItsNewAddress) {
  zmq::context_t context;
  zmq::socket_t first{context, zmq::socket_type::pub};
  zmq::socket_t second{context, zmq::socket_type::pub};
  first.bind("tcp://127.0.0.1:*");
  const std::uint16_t port = Address::parse(first.get(zmq::sockopt::last_endpoint).substr(6))->port;
  second.bind(fmt::format("tcp://127.0.0.2:{}", port));

  std::atomic<char> at = '1';
  std::atomic<char> heard = ' ';
  const logger::Subscriber subscriber{
      {{{"routers", port}}},
      20ms,
      [&](const logger::Record& record) { heard = record.channel.front(); },
      [&](const std::string&) { return Lines{fmt::format("127.0.0.{}", at.load())}; }};
  for (const char publisher : {'1', '2'}) {
    at = publisher;
    EXPECT_TRUE(eventually([&] {
      (publisher == '1' ? first : second).send(zmq::const_buffer{&publisher, 1});
      return heard == publisher;
    }));
  }
  EXPECT_EQ(subscriber.publishers()[0].addresses, Lines{fmt::format("tcp://127.0.0.2:{}", port)});
}

}  // namespace
}  // namespace crosstalk::log_files
