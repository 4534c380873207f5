crosstalk_program(spend-aggregator crosstalk::kafka)
