#pragma once

#include <list>
#include <thread>

#include "consumer.hpp"

namespace crosstalk::consumer {

// A consumer for each topic. The others have threads, groups and connections of their own,
// so that wins never wait for them.
class Consumers : public Service {
 public:
  Consumers(Host& host, const Settings& settings);

  std::vector<std::string> problems() const override { return wins_.problems(); }

 private:
  class OnOwnThread {
   public:
    OnOwnThread(Host& main, const Settings& settings);
    ~OnOwnThread();

   private:
    Loop loop_;
    Host host_;
    Consumer consumer_;
    std::thread thread_;
  };

  Consumer wins_;
  std::list<OnOwnThread> others_;
};

}  // namespace crosstalk::consumer
