#pragma once

#include <list>
#include <map>
#include <nlohmann/json_fwd.hpp>

#include "../settings.hpp"
#include "console/attention.hpp"
#include "daemon/daemon.hpp"
#include "errand.hpp"
#include "http_client/client.hpp"
#include "topic_reader.hpp"

namespace crosstalk::manager {

// Asks the other daemons how they are, each on a thread of its own, so that one's silence holds
// up nothing.
class PipelineWatch {
 public:
  PipelineWatch(Host& host, const Settings& settings);

  // `in_full` adds what only the pipeline page shows.
  void survey(SteadyTime now, bool in_full);
  // For when surveys stop, since what they found will be out of date.
  void forget();

  std::optional<double> feed_age_s() const;
  void add_concerns(std::vector<console::Concern>& concerns) const;
  nlohmann::json describe() const;

 private:
  struct Report {
    std::string failure;  // Why it could not be asked.
    std::vector<std::string> problems;
    std::map<std::string, double> series;  // As in "wins_total{outcome=\"booked\"}".
    std::map<std::string, std::string> routes;
  };
  struct Probe {
    Probe(Host& host, const ConsoleSettings::Daemon& settings, const TlsSettings& tls);
    Report ask(bool in_full);

    const ConsoleSettings::Daemon daemon;
    bool is_expected;
    std::optional<Report> report;
    http_client::Client client;
    Errand errand;
  };

  // The sum of a daemon's series that start with `prefix`. Nothing if it has none.
  std::optional<double> sum_of(std::string_view daemon, std::string_view prefix) const;

  std::list<Probe> probes_;
  TopicReader topics_;
};

}  // namespace crosstalk::manager
