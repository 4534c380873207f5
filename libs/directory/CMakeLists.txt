crosstalk_library(directory PUBLIC crosstalk::adstxt PRIVATE crosstalk::queries PkgConfig::sqlite)
