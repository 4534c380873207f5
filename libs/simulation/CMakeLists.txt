crosstalk_library(simulation PUBLIC crosstalk::budget PRIVATE crosstalk::csv)
