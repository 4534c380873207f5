crosstalk_program(zerospike-store crosstalk::store crosstalk::daemon crosstalk::zeromq Boost::headers)
