crosstalk_library(ledger PUBLIC crosstalk::ad_groups crosstalk::audit crosstalk::budget crosstalk::election
  crosstalk::entries crosstalk::mysql)
