crosstalk_program(adstxt-parse crosstalk::adstxt crosstalk::daemon)
