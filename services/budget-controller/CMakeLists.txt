crosstalk_program(budget-controller crosstalk::api crosstalk::budget_link crosstalk::ledger
  crosstalk::opening)
