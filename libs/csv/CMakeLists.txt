crosstalk_library(csv PUBLIC crosstalk::core PRIVATE fmt::fmt)
