#pragma once

#include <optional>
#include <vector>

#include "simulation/scenario.hpp"

namespace crosstalk::simulation {

// An auction that the campaign could bid in, and what would come of that.
struct Request {
  std::uint64_t id = 0;
  Duration time{};                     // Since the start.
  std::optional<Duration> noticed_at;  // If it would be won and billed.
  Money price;
};

// The same requests at the same times, whoever asks and in whatever pieces.
class Traffic {
 public:
  explicit Traffic(const Scenario& scenario);

  // A random share of those in [from, to), which are valid until the next call.
  const std::vector<Request>& between(Duration from, Duration to, double share);
  Money bid_price() const { return bid_price_; }
  // Relative to the mean, without the bursts.
  static double daily_rhythm(Duration time);

 private:
  void draw_cell(std::int64_t cell);
  double burst(Duration time) const;

  const Scenario& scenario_;
  double win_rate_;
  double requests_per_ms_;
  Duration cell_length_;
  Duration burst_length_;
  Money bid_price_;
  std::int64_t cell_ = -1;
  std::vector<Request> of_cell_;
  std::vector<Request> found_;
};

}  // namespace crosstalk::simulation
