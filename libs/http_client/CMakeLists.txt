crosstalk_library(http_client PUBLIC crosstalk::core PRIVATE PkgConfig::curl)
