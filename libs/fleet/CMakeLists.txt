crosstalk_library(fleet PUBLIC crosstalk::campaign crosstalk::protocol PRIVATE PkgConfig::xxhash simdjson::simdjson)
