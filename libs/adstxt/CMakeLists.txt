crosstalk_library(adstxt
  PUBLIC crosstalk::core
  PRIVATE PkgConfig::idn2 PkgConfig::psl PkgConfig::xxhash simdjson::simdjson)
