crosstalk_test(wins crosstalk::wins)
