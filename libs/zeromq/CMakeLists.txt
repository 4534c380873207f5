crosstalk_library(zeromq PUBLIC crosstalk::access crosstalk::loop crosstalk::log PkgConfig::zmq)
