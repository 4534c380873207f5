crosstalk_library(log_lines PUBLIC crosstalk::core PRIVATE PkgConfig::re2 PkgConfig::xxhash simdjson::simdjson)
