crosstalk_test(adstxt crosstalk::adstxt)
