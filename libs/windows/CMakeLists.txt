crosstalk_library(windows PUBLIC crosstalk::core PRIVATE Boost::headers simdjson::simdjson)
