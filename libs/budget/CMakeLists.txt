crosstalk_library(budget PUBLIC crosstalk::reports crosstalk::wins)
