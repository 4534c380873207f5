crosstalk_library(ledger PUBLIC crosstalk::budget crosstalk::mysql)
