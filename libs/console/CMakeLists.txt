crosstalk_library(console PUBLIC crosstalk::fleet PRIVATE crosstalk::api fmt::fmt)
