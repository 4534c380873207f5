#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/daemon.hpp"

namespace crosstalk {

// A service made of others that share only the host. It is ready, and drained, when all are.
class Parts : public Service {
 public:
  // The part lives as long as this does, and ends before those added earlier.
  template <typename Part, typename... Arguments>
  Part& add(Arguments&&... arguments) {
    auto part = std::make_unique<Part>(std::forward<Arguments>(arguments)...);
    Part& added = *part;
    parts_.push_back(std::move(part));
    return added;
  }

  ~Parts() override {
    while (!parts_.empty()) parts_.pop_back();
  }

  std::vector<std::string> problems() const override {
    std::vector<std::string> all;
    for (const auto& part : parts_) {
      for (std::string& problem : part->problems()) all.push_back(std::move(problem));
    }
    return all;
  }

  void drain(const Task& done) override {
    const auto waiting = std::make_shared<std::size_t>(parts_.size());
    for (const auto& part : parts_) {
      part->drain([waiting, done] {
        if (--*waiting == 0) done();
      });
    }
  }

 private:
  std::vector<std::unique_ptr<Service>> parts_;
};

}  // namespace crosstalk
