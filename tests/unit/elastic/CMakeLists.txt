crosstalk_test(elastic crosstalk::differences crosstalk::opening)
