crosstalk_library(directory
  PUBLIC crosstalk::adstxt crosstalk::daemon
  PRIVATE crosstalk::api crosstalk::queries PkgConfig::sqlite)
