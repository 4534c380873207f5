crosstalk_program(fleet-load crosstalk::protocol simdjson::simdjson PkgConfig::zmq)
