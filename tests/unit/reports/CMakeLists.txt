crosstalk_test(reports crosstalk::csv crosstalk::reports)
