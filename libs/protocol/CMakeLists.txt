crosstalk_library(protocol
  PUBLIC crosstalk::core
  PRIVATE crosstalk::daemon nlohmann_json::nlohmann_json simdjson::simdjson)
