crosstalk_program(adstxt-index crosstalk::directory)
