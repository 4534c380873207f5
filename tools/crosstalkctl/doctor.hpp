#pragma once

#include <functional>
#include <string>
#include <vector>

#include "context.hpp"

namespace crosstalk::ctl {

struct Finding {
  enum Grade { ok, warning, problem };

  std::string part;
  Grade grade = ok;
  std::string text;
  std::string remedy;
};

// The findings about one part.
class Examination {
 public:
  Examination(std::string part, std::vector<Finding>& findings)
      : part_{std::move(part)}, findings_{findings} {}

  void ok(std::string text) { findings_.push_back({part_, Finding::ok, std::move(text)}); }
  void warn(std::string text, std::string remedy) {
    findings_.push_back({part_, Finding::warning, std::move(text), std::move(remedy)});
  }
  void fail(std::string text, std::string remedy) {
    findings_.push_back({part_, Finding::problem, std::move(text), std::move(remedy)});
  }
  // False if `step` threw, which is then a problem with this remedy.
  bool attempt(const std::function<void()>& step, const std::string& remedy);

 private:
  std::string part_;
  std::vector<Finding>& findings_;
};

void examine_mysql(Context& context, Examination& examination);

}  // namespace crosstalk::ctl
