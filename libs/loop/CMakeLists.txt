crosstalk_library(loop PUBLIC crosstalk::core Threads::Threads PRIVATE Boost::headers)
