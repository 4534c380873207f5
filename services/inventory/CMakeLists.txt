crosstalk_program(inventory crosstalk::daemon)
