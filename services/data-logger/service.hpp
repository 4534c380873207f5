#pragma once

#include "daemon/daemon.hpp"
#include "logger/logger.hpp"

namespace crosstalk::logger {

class LoggerService : public Service {
 public:
  LoggerService(Host& host, const Settings& settings);

  std::vector<std::string> problems() const override;
  void drain(const Task& done) override;

 private:
  Loop& loop_;
  Logger logger_;
  Worker stopper_;
};

}  // namespace crosstalk::logger
