crosstalk_library(crawl
  PUBLIC crosstalk::adstxt crosstalk::http_client
  PRIVATE crosstalk::csv absl::time nlohmann_json::nlohmann_json simdjson::simdjson
          PkgConfig::re2 PkgConfig::xxhash)
