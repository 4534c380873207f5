crosstalk_test(windows crosstalk::uploads crosstalk::windows)
