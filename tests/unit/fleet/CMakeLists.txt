crosstalk_test(fleet crosstalk_fakes)
