crosstalk_library(wins PUBLIC crosstalk::core PRIVATE simdjson::simdjson PkgConfig::xxhash)
