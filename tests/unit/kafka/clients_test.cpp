#include <gtest/gtest.h>

#include "kafka/cluster.hpp"
#include "kafka/handle.hpp"
#include "kafka/scan.hpp"

// It needs rdkafka.h first.
#include <librdkafka/rdkafka_mock.h>

namespace crosstalk::kafka {
namespace {

// librdkafka's own broker, on loopback, which can be told to fail.
class MockBroker : public testing::Test {
 protected:
  MockBroker() { rd_kafka_mock_topic_create(broker.get(), "wins", 2, 1); }

  const Handle owner = make_handle(RD_KAFKA_PRODUCER, make_conf({}, {}, {}));
  const Owned<rd_kafka_mock_cluster_t, rd_kafka_mock_cluster_destroy> broker{
      rd_kafka_mock_cluster_new(owner.get(), 1)};
  const Settings settings{{{"bootstrap.servers", rd_kafka_mock_cluster_bootstraps(broker.get())}}};
};

TEST_F(MockBroker, WritingGoesOnAfterAnErrorThatEndsAProducer) {
  constexpr std::int16_t produce_request = 0;
  rd_kafka_mock_push_request_errors(broker.get(), produce_request, 1,
                                    RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED);
  Cluster cluster{settings};
  const std::vector<Letter> letters{{"key", "value"}};
  EXPECT_THROW(cluster.write("wins", letters), std::runtime_error);
  cluster.write("wins", letters);

  std::vector<std::string> values;
  scan(settings, "wins", 60s, [&](const Event& event) {
    values.emplace_back(event.value);
    return true;
  });
  EXPECT_EQ(values, std::vector<std::string>{"value"});
}

TEST(GroupReaders, AskToBePolledThoughNothingArrives) {
  const Settings settings{{{"max.poll.interval.ms", "100"}, {"session.timeout.ms", "100"}}};
  Loop loop;
  Timer deadline{loop};
  deadline.after(60s, [&] { loop.stop(); });
  int calls = 0;
  const auto count = [&] {
    if (++calls == 5) loop.stop();
  };
  const GroupReader reader{loop, settings, "group", {"wins"}, {.on_readable = count}};
  loop.run();
  EXPECT_GE(calls, 5);
}

}  // namespace
}  // namespace crosstalk::kafka
