crosstalk_library(uploads PUBLIC crosstalk::kafka crosstalk::windows)
