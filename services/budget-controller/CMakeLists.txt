crosstalk_program(budget-controller crosstalk::budget_link crosstalk::ledger)
