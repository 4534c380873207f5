crosstalk_library(ledger PUBLIC crosstalk::budget crosstalk::entries crosstalk::mysql PRIVATE crosstalk::audit)
