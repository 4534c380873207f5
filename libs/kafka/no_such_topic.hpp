#pragma once

#include <stdexcept>

namespace crosstalk::kafka {

class NoSuchTopic : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace crosstalk::kafka
