crosstalk_program(spend-aggregator crosstalk::allocator crosstalk::api crosstalk::budget_link crosstalk::kafka crosstalk::uploads crosstalk::windows)
