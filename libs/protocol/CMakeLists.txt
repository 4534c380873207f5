crosstalk_library(protocol
  PUBLIC crosstalk::core
  PRIVATE crosstalk::api crosstalk::daemon simdjson::simdjson)
