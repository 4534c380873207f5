crosstalk_program(crosstalk-manager
  crosstalk::api crosstalk::audit crosstalk::budget_link crosstalk::daemon crosstalk::fleet crosstalk::kafka crosstalk::mysql
  crosstalk::entries crosstalk::http_client crosstalk::reports
  crosstalk::differences crosstalk::elastic crosstalk::zeromq)
