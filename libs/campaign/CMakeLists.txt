crosstalk_library(campaign PUBLIC crosstalk::core PRIVATE simdjson::simdjson)
