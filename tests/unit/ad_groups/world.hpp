#pragma once

#include <deque>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include "ad_groups/formats.hpp"
#include "ad_groups/purse.hpp"

namespace crosstalk::ad_groups {

constexpr GroupId shoes = 101;
constexpr WallTime midnight = std::chrono::sys_days{std::chrono::year{2026} / 3 / 2};
constexpr Duration tick = 10ms;

inline Money dollars(std::string_view text) { return Money::parse(text).value(); }

// The real bank and purses, over a fake clock, network, Kafka and MySQL. It keeps its own account
// of what was admitted and shown, from which the bank learns only as it would in life.
class World {
 public:
  struct Gate {
    Purse purse;
    SteadyTime reported_at;
    bool is_cut_off = false;
    std::deque<Report> outbox;
    std::deque<Reply> inbox;
  };

  World(std::uint64_t seed, const Rules& rules, const Terms& terms, int gate_count)
      : random_{seed}, rules_{rules}, price_{terms.price} {
    restart_controller();
    bank().put(terms);
    database_.groups = {*bank().find(shoes)};
    for (int gate = 0; gate < gate_count; ++gate) gates.push_back(new_gate());
    run(1s);
  }

  Bank& bank() { return bank_.value(); }
  const Group& group() { return *bank().find(shoes); }
  bool chance(double share) { return std::bernoulli_distribution{share}(random_); }
  int below(std::size_t count) { return static_cast<int>(random_() % count); }

  // Says how many were admitted.
  int request(std::size_t gate, int count = 1) {
    int taken = 0;
    for (Money reserved; count > 0; --count) {
      if (gates[gate].purse.admit(shoes, now.steady, reserved) != Purse::Answer::admitted) continue;
      ++taken;
      admitted.emplace_back(now.wall, reserved);
      if (chance(true_rate)) coming_.insert(now.wall + 1ms * below(delay_max.count() + 1));
    }
    return taken;
  }

  void run(Duration time) {
    for (; time > 0ms; time -= tick) step();
  }

  void restart_gate(std::size_t gate) { gates[gate] = new_gate(); }

  // A commit that was under way may or may not have happened.
  void restart_controller() {
    if (storing_ && chance(0.5)) write(*storing_);
    storing_.reset();
    Records stored{{}, bookmarks_from(to_text(database_.bookmarks)), database_.lines};
    for (const Group& each : database_.groups) stored.groups.push_back(group_from(to_text(each)));
    bank_.emplace(rules_, std::move(stored), now);
    counted_at_.reset();
    for (Gate& gate : gates) gate.outbox.clear();
  }

  Now now{midnight - 2min, SteadyTime{1h}};
  std::vector<Gate> gates;
  double true_rate = 0;
  Duration delay_max = 0ms;
  double loss = 0;   // Of messages.
  double speed = 1;  // The chance that a message, a commit or a count is done within a tick.
  bool is_counting = true;
  bool is_storing = true;
  std::vector<std::pair<WallTime, Money>> admitted;
  std::map<WallTime, Money> spent;  // By day.

 private:
  Gate new_gate() { return {Purse{std::to_string(++names_)}}; }

  void step() {
    now = {now.wall + tick, now.steady + tick};
    while (!coming_.empty() && *coming_.begin() <= now.wall) {
      topic_.push_back(coming_.extract(coming_.begin()).value());
      spent[std::chrono::floor<std::chrono::days>(topic_.back())] += price_;
    }
    if (is_counting && chance(speed)) count();
    if (now.steady.time_since_epoch() % 1s == 0ms) bank().advance(now, counted_at_);
    for (Gate& gate : gates) exchange(gate);
    for (const std::string& name : bank().take_nudges()) {
      for (Gate& gate : gates) {
        if (name_of_[&gate] == name) gate.inbox.emplace_back();
      }
    }
    if (storing_ && is_storing && chance(speed)) {
      write(*storing_);
      bank().note_stored(*std::exchange(storing_, {}));
    }
    const bool is_due = bank().changes_are_urgent() || now.steady.time_since_epoch() % 500ms == 0ms;
    if (!storing_ && is_due) storing_ = bank().take_changes();
  }

  void count() {
    std::int64_t& offset = bank().move_bookmarks().windows[{}];
    for (; offset < std::ssize(topic_); ++offset) {
      bank().charge(shoes, 1, std::chrono::floor<std::chrono::hours>(topic_[offset]), now.wall);
    }
    counted_at_ = now.steady;
  }

  void exchange(Gate& gate) {
    Purse& purse = gate.purse;
    if (purse.has_left()) gate = new_gate();
    if ((purse.has_news() && !purse.awaits_reply()) || now.steady >= gate.reported_at + 1s) {
      gate.reported_at = now.steady;
      gate.outbox.push_back(purse.report(now.steady));
      name_of_[&gate] = gate.outbox.back().gate;
    }
    if (gate.is_cut_off) return;
    for (; !gate.outbox.empty() && chance(speed); gate.outbox.pop_front()) {
      if (chance(loss)) continue;
      if (const auto reply = bank().serve(gate.outbox.front(), now)) gate.inbox.push_back(*reply);
    }
    for (; !gate.inbox.empty() && chance(speed); gate.inbox.pop_front()) {
      if (!chance(loss)) purse.receive(gate.inbox.front());
    }
  }

  void write(const Records& changes) {
    if (!changes.groups.empty()) database_.groups = changes.groups;
    database_.bookmarks = changes.bookmarks;
    for (const auto& [key, tally] : changes.lines) database_.lines[key] += tally;
  }

  std::mt19937_64 random_;
  Rules rules_;
  Money price_;
  int names_ = 0;
  std::map<const Gate*, std::string> name_of_;
  std::multiset<WallTime> coming_;
  std::vector<WallTime> topic_;
  std::optional<SteadyTime> counted_at_;
  Records database_;
  std::optional<Records> storing_;
  std::optional<Bank> bank_;
};

}  // namespace crosstalk::ad_groups
