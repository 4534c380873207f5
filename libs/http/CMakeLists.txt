crosstalk_library(http PUBLIC crosstalk::access crosstalk::loop PRIVATE crosstalk::log Boost::headers)
