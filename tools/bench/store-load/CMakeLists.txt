crosstalk_program(store-load fmt::fmt PkgConfig::zmq)
