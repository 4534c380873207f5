crosstalk_library(kafka PUBLIC crosstalk::daemon PRIVATE PkgConfig::rdkafka)
