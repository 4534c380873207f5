crosstalk_program(data-logger crosstalk::allocator crosstalk::api crosstalk::logger)
