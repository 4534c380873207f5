crosstalk_library(http_client
  PUBLIC crosstalk::core crosstalk::access crosstalk::loop PRIVATE PkgConfig::curl)
