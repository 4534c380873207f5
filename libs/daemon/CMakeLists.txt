crosstalk_library(daemon
  PUBLIC crosstalk::http crosstalk::log PkgConfig::prometheus
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(crosstalk_daemon PRIVATE CROSSTALK_VERSION="${PROJECT_VERSION}")
