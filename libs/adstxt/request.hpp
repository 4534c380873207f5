#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "adstxt/policy.hpp"
#include "adstxt/question.hpp"

namespace crosstalk::adstxt {

// The text says what is wrong, and quotes nothing of the question.
class BadQuestion : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Sets the member that a name such as "domain" stands for. False for any other name.
bool set_member(Question& question, std::string_view name, std::string_view value,
                const Exchanges& exchanges);

// Answers questions in JSON. One is an object of such members, an OpenRTB bid request, or such
// members with a bid request under "request". For one thread.
class Questions {
 public:
  using Answerer = std::function<Answer(const Question&)>;

  static constexpr std::size_t batch_size_max = 10'000;
  static constexpr std::size_t chain_size_max = 100;

  explicit Questions(Exchanges exchanges);
  ~Questions();

  // An answer for a question, or an array of them for an array, in which a bad question gets an
  // error in its place. What is set in `common` overrides a bid request, and yields to a question's
  // own members. Throws BadQuestion.
  std::string answer(std::string_view json, const Question& common, const Answerer& answerer);

 private:
  struct Parser;

  Exchanges exchanges_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace crosstalk::adstxt
