#include "consumers.hpp"

namespace crosstalk::consumer {

Consumers::Consumers(Host& host, const Settings& settings) : wins_{host, settings} {
  for (const auto& [event, topic] : settings.other_topics) {
    others_.emplace_back(host, settings.for_other(event));
  }
}

Consumers::OnOwnThread::OnOwnThread(Host& main, const Settings& settings)
    : host_{loop_, main.metrics, main.routes, main.access, main.listen},
      consumer_{host_, settings},
      thread_{[this, topic = settings.topic] {
        try {
          loop_.run();
        } catch (const std::exception& failure) {
          log::error("{} is not counted until a restart: {}", topic, failure.what());
        }
      }} {}

Consumers::OnOwnThread::~OnOwnThread() {
  loop_.stop();
  thread_.join();
}

}  // namespace crosstalk::consumer
