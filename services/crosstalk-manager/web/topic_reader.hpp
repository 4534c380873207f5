#pragma once

#include "../settings.hpp"
#include "errand.hpp"
#include "mysql/connection.hpp"

namespace crosstalk::manager {

// Reads the ends of the topics of dead letters and of hourly counts. That takes connections of its
// own, so it is done only when `written`, a counter of the topic's writer, moves, or after a while.
class TopicReader {
 public:
  TopicReader(Loop& loop, const Settings& settings);

  void survey_letters(SteadyTime now, double written);
  void survey_counts(SteadyTime now, double written);

  // Those that are not booked yet.
  std::size_t letter_count() const { return letters_.reading.count; }
  // {"count": ..., "items": [...], "failure": ...}, or null before the first reading.
  const std::string& letters() const { return letters_.reading.json; }
  const std::string& counts() const { return counts_.reading.json; }

 private:
  struct Reading {
    std::size_t count = 0;
    std::string json = "null";
    bool has_failed = false;
  };
  struct Topic {
    Reading reading;
    double written = 0;
    SteadyTime due_at;
  };

  void survey(Topic& topic, Reading (TopicReader::*read)(), SteadyTime now, double written);
  Reading read_letters();
  Reading read_counts();

  Topic letters_;
  Topic counts_;
  const kafka::Settings kafka_;
  const ConsoleSettings names_;
  mysql::Connection database_;
  Errand errand_;
};

}  // namespace crosstalk::manager
