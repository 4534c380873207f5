crosstalk_library(budget_link PUBLIC crosstalk::budget crosstalk::daemon crosstalk::zeromq)
