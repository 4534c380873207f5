crosstalk_library(election PUBLIC crosstalk::mysql PRIVATE crosstalk::queries)
