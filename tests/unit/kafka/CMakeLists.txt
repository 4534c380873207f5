crosstalk_test(kafka crosstalk::kafka)
