crosstalk_library(access PUBLIC crosstalk::core)
