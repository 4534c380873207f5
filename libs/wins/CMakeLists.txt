crosstalk_library(wins PUBLIC crosstalk::core PRIVATE crosstalk::quick_json PkgConfig::xxhash)
