crosstalk_library(windows PUBLIC crosstalk::core PRIVATE Boost::headers crosstalk::quick_json)
