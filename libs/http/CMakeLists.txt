crosstalk_library(http
  PUBLIC crosstalk::access crosstalk::loop
  PRIVATE crosstalk::api crosstalk::log Boost::headers PkgConfig::openssl)
