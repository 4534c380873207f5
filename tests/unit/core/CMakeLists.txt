crosstalk_test(core crosstalk::core)
