crosstalk_test(daemon crosstalk::daemon crosstalk::mysql crosstalk::protocol)
