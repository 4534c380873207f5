#pragma once

#include <map>
#include <optional>

#include "brokers.hpp"
#include "budget_link/leader_link.hpp"
#include "budget_link/messages.hpp"
#include "daemon/daemon.hpp"
#include "kafka/reader.hpp"
#include "outcomes.hpp"
#include "settings.hpp"
#include "wins/counter.hpp"
#include "wins/freshness.hpp"

namespace crosstalk::consumer {

// Holds nothing that Kafka and the controller cannot give back, so its answer to any doubt is to
// drop its counters and ask for the positions again.
class Consumer {
 public:
  Consumer(Host& host, Settings settings);

  std::vector<std::string> problems() const;

 private:
  struct Share {
    std::optional<wins::Counter> counter;  // Once the controller has given the position.
    wins::Freshness freshness;
    // Answers to this message and earlier ones are about a counter that is gone.
    std::int64_t renewed_after = 0;
    SteadyTime placed_at;
  };

  void beat();
  void survey();
  void on_survey(const kafka::Survey& survey, SteadyTime asked_at);
  void on_rewrites(const Rewrites& rewrites);
  void assign(const std::vector<std::int32_t>& partitions);
  void drop_counters();
  void seek();

  void read();
  void count(std::span<const kafka::Event> events);
  bool has_backlog() const;

  void report();
  void send(budget_link::FromConsumer body, SteadyTime cut_at);
  void receive(std::string_view bytes);

  Host& host_;
  const Settings settings_;
  Outcomes outcomes_;
  wins::Prices prices_;

  kafka::Survey topic_;
  bool surveying_ = false;
  SteadyTime surveyed_at_;
  bool kafka_answers_ = false;
  bool assigned_ = false;
  std::map<std::int32_t, Share> shares_;
  std::map<std::int32_t, SteadyTime> gap_reported_at_;
  std::size_t unreported_ = 0;  // Events.
  bool writing_dead_letters_ = false;
  bool dead_letters_failed_ = false;

  budget_link::Conversation conversation_{read_clocks()};
  std::optional<SteadyTime> awaiting_answer_since_;
  log::Outage link_fault_{"The link to budget-controller"};

  Timer heartbeat_{host_.loop};
  Timer next_read_{host_.loop};
  Timer next_report_{host_.loop};
  budget_link::LeaderLink link_;
  std::optional<kafka::Reader> reader_;  // Once the topic exists.
  Brokers brokers_;
};

}  // namespace crosstalk::consumer
