crosstalk_library(budget PUBLIC crosstalk::wins)
