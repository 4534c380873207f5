crosstalk_test(budget_link crosstalk::budget_link)
