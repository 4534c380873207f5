crosstalk_program(inventory crosstalk::daemon crosstalk::directory)
