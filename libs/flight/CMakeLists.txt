crosstalk_library(flight PUBLIC crosstalk::wins PRIVATE PkgConfig::xxhash)
