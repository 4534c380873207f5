crosstalk_test(console crosstalk::console)
