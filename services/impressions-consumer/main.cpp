#include "consumers.hpp"
#include "daemon/parts.hpp"
#include "upload_watcher.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  const Program program{
      .name = "impressions-consumer",
      .summary = "Counts each win, impression, bid, pixel, click and uploaded Parquet file once.",
      .http_port_key = "consumer.http_port",
      .http_port_fallback = "10700"};
  return run_daemon(argc, argv, program, [](Config& config) -> StartService {
    return [settings = consumer::Settings::read(config),
            uploads = consumer::UploadSettings::read(config)](Host& host) {
      auto parts = std::make_unique<Parts>();
      parts->add<consumer::Consumers>(host, settings);
      if (uploads) parts->add<consumer::UploadWatcher>(host, *uploads);
      return parts;
    };
  });
}
