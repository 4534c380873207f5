crosstalk_test(forecast crosstalk::notebook crosstalk::simulation)
