#include "daemon/metrics.hpp"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace crosstalk {
namespace {

const std::string prefix = "crosstalk_";

}  // namespace

Metrics::Metrics() : registry_{std::make_unique<prometheus::Registry>()} {}
Metrics::~Metrics() = default;

prometheus::Counter& Metrics::counter(const std::string& name, const std::string& help,
                                      const Labels& labels) {
  return prometheus::BuildCounter().Name(prefix + name).Help(help).Register(*registry_).Add(labels);
}

prometheus::Gauge& Metrics::gauge(const std::string& name, const std::string& help,
                                  const Labels& labels) {
  return prometheus::BuildGauge().Name(prefix + name).Help(help).Register(*registry_).Add(labels);
}

std::string Metrics::text() const {
  return prometheus::TextSerializer{}.Serialize(registry_->Collect());
}

}  // namespace crosstalk
