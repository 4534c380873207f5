crosstalk_program(bare-server Boost::headers Threads::Threads)
