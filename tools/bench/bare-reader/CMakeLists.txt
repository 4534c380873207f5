crosstalk_program(bare-reader fmt::fmt PkgConfig::rdkafka)
