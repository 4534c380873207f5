crosstalk_program(crosstalk-manager
  crosstalk::api crosstalk::budget_link crosstalk::daemon crosstalk::fleet crosstalk::mysql
  crosstalk::zeromq)
