#include "service.hpp"

#include "api/json.hpp"

namespace crosstalk::logger {
namespace {

using api::Json;

Json describe(const OutputState& output) {
  Json partitions = Json::array();
  for (const auto& [partition, at] : output.partitions) {
    partitions.push_back({{"topic", partition.first},
                          {"partition", partition.second},
                          {"stored_offset", at.stored},
                          {"end_offset", at.end < 0 ? Json{} : Json(at.end)}});
  }
  return {{"name", output.name},         {"records", output.records},
          {"dropped", output.dropped},   {"queued_bytes", output.queued_bytes},
          {"problems", output.problems}, {"partitions", partitions}};
}

Json describe(const PublisherState& publisher) {
  return {{"name", publisher.name}, {"addresses", publisher.addresses}};
}

template <typename List>
http::Route listing(List list) {
  return {Clearance::read, [list](const http::Request&, const http::Respond& respond) {
            Json described = Json::array();
            for (const auto& each : list()) described.push_back(describe(each));
            respond({.body = api::dump(described)});
          }};
}

}  // namespace

LoggerService::LoggerService(Host& host, const Settings& settings)
    : loop_{host.loop}, logger_{settings, host.metrics} {
  host.routes.add("/outputs", listing([this] { return logger_.outputs(); }));
  host.routes.add("/publishers", listing([this] { return logger_.publishers(); }));
}

std::vector<std::string> LoggerService::problems() const {
  std::vector<std::string> all;
  for (const OutputState& output : logger_.outputs()) {
    all.insert(all.end(), output.problems.begin(), output.problems.end());
  }
  return all;
}

void LoggerService::drain(const Task& done) {
  stopper_.post([this, done] {
    logger_.stop();
    loop_.post(done);
  });
}

}  // namespace crosstalk::logger
