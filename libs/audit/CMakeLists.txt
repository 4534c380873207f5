crosstalk_library(audit PUBLIC crosstalk::mysql)
