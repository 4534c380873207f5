crosstalk_library(queries PUBLIC crosstalk::core crosstalk::embedded)
