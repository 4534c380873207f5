crosstalk_library(postgres PUBLIC crosstalk::core PRIVATE PkgConfig::libpq)
