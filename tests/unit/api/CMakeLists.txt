crosstalk_test(api crosstalk::api crosstalk::protocol)
