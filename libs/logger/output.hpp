#pragma once

#include <functional>
#include <memory>
#include <string>

#include "log_lines/position.hpp"
#include "log_lines/record.hpp"
#include "logger/tally.hpp"
#include "loop/loop.hpp"

namespace crosstalk::logger {

using log_lines::Record;

// Where an output keeps its Kafka positions, if it can store them as one with the records.
class PositionStore {
 public:
  virtual ~PositionStore() = default;

  // Loggers that give the same text share the store, and so may share partitions.
  virtual std::string crew() = 0;
  // Forgets the records from Kafka that are not stored yet.
  virtual log_lines::Positions rewind() = 0;
  // Stores them with the moves. False if another logger was there first, and they are forgotten.
  virtual bool commit(const log_lines::Moves& moves) = 0;
};

// Somewhere that records go. Each output is called on a thread of its own, and may block.
class Output {
 public:
  virtual ~Output() = default;

  // The record's text lasts only for the call. An exception drops that record, and is counted.
  virtual void write(const Record& record) = 0;
  // Returns once what was written is safe. After an exception it is called again, and nothing is
  // written until it succeeds.
  virtual void flush() {}
  virtual Duration flush_interval() const { return 100ms; }
  // Whether flush() is due early.
  virtual bool full() const { return false; }
  // Called once, from another thread, when a stop begins: time to give up on a silent server.
  virtual void hurry() {}
  // After the last flush() of a clean stop.
  virtual void close() {}

  // Without one, positions go to the consumer group after flush(), and a crash repeats records.
  virtual PositionStore* position_store() { return nullptr; }
};

// Called on the thread that makes the logger. The loop is the output's own. Both outlive it.
using MakeOutput = std::function<std::unique_ptr<Output>(Loop&, Tally&)>;

// An output that calls `function` with each record, on the output's thread.
MakeOutput callback(std::function<void(const Record&)> function);

}  // namespace crosstalk::logger
