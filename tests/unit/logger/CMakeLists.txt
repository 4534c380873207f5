crosstalk_test(logger crosstalk::logger crosstalk::zeromq)
