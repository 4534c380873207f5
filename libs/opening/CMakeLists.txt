crosstalk_library(opening PUBLIC crosstalk::csv crosstalk::elastic PRIVATE fmt::fmt)
