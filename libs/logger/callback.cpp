#include "logger/output.hpp"

namespace crosstalk::logger {
namespace {

class Callback : public Output {
 public:
  explicit Callback(std::function<void(const Record&)> function) : function_{std::move(function)} {}

  void write(const Record& record) override { function_(record); }

 private:
  std::function<void(const Record&)> function_;
};

}  // namespace

MakeOutput callback(std::function<void(const Record&)> function) {
  return [function = std::move(function)](Loop&, Tally&) {
    return std::make_unique<Callback>(function);
  };
}

}  // namespace crosstalk::logger
