crosstalk_program(inventory crosstalk::api crosstalk::crawler crosstalk::daemon crosstalk::directory)
