crosstalk_library(kafka PUBLIC crosstalk::daemon PRIVATE PkgConfig::openssl PkgConfig::rdkafka)
