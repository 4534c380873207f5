#include "log/log.hpp"

namespace crosstalk::log {

void Outage::failed(std::string_view cause) {
  if (cause != cause_) error("{}: {}", subject_, cause);
  cause_ = cause;
}

void Outage::recovered() {
  if (ongoing()) info("{}: working again", subject_);
  cause_.clear();
}

}  // namespace crosstalk::log
