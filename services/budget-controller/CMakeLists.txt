crosstalk_program(budget-controller crosstalk::api crosstalk::budget_link crosstalk::kafka crosstalk::ledger
  crosstalk::notebook crosstalk::opening)
