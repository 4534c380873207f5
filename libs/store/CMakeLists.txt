crosstalk_library(store PUBLIC crosstalk::protocol PRIVATE simdjson::simdjson PkgConfig::xxhash)
