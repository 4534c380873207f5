#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "budget/permit.hpp"
#include "budget_link/conversation.hpp"
#include "core/terms.hpp"
#include "flight/sighting.hpp"
#include "wins/batch.hpp"
#include "wins/prices.hpp"

// What budget-controller's link carries. It answers each message, and speaks unasked when it has
// news. Times are ages, as of the header's time of sending.
namespace crosstalk::budget_link {

constexpr Duration heartbeat_period = 500ms;

struct Question {
  std::int64_t id = 0;
  std::vector<budget::SpendQuery> queries;
};

struct Answer {
  std::int64_t id = 0;
  std::vector<budget::Outlay> outlays;
};

struct FromManager {
  std::vector<CampaignTerms> terms;
  std::vector<std::string> removed;
  std::vector<Question> questions;
  bool leads = false;  // It commands the bidders.
};

struct ToManager {
  std::vector<budget::Permit> permits;
  // Renews every permit. Without it, the controller has not caught up and is judging nothing.
  std::optional<Duration> feed_age;
  std::vector<Answer> answers;
  Duration renewal_lasts = budget::silence_max;  // Less near the platform's cap.
};

struct Report {
  wins::Batch batch;
  std::int32_t partition_count = 0;
  std::int64_t end_offset = 0;
  // With this batch, every win that Kafka had so long ago is counted.
  std::optional<Duration> complete_age;

  std::optional<SteadyTime> complete_at(std::optional<SteadyTime> sent_at) const {
    return sent_at && complete_age ? std::optional{*sent_at - *complete_age} : std::nullopt;
  }
};

struct FromConsumer {
  std::vector<wins::Partition> unplaced;
  std::vector<Report> reports;
  wins::Event event = wins::Event::win;  // That of all those partitions.
};

struct Placement {
  wins::Partition partition;
  wins::Position position;
};

struct ToConsumer {
  std::vector<wins::CreativePrice> prices;
  // For the unplaced partitions and refused batches of the message that the header has heard.
  std::vector<Placement> placements;
};

// The stretch of one partition of bids that an aggregator's message covers.
struct Reach {
  wins::Partition partition;
  std::optional<std::int64_t> from;  // Empty: it asks where to start.
  std::int64_t to = -1;
  std::optional<Duration> complete_age;
};

// It is taken only if every reach starts where the controller stands.
struct FromAggregator {
  std::int32_t partition_count = 0;
  std::vector<Reach> reaches;
  std::vector<flight::Sighting> sightings;
};

struct Offset {
  std::int32_t partition = 0;
  std::int64_t next = -1;  // Negative: never read.
};

struct ToAggregator {
  std::vector<Offset> offsets;  // Empty if the message was taken.
};

struct Message {
  Header header;
  std::variant<FromManager, ToManager, FromConsumer, ToConsumer, FromAggregator, ToAggregator> body;
};

std::string encode(const Message& message);
// Nothing if it is damaged, or of another version of the link.
std::optional<Message> decode(std::string_view bytes);

// What to log then.
constexpr std::string_view unreadable_message =
    "a message cannot be read. Run the same release of Crosstalk at both ends.";

}  // namespace crosstalk::budget_link
