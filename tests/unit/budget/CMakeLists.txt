crosstalk_test(budget crosstalk::budget)
