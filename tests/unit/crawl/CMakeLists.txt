crosstalk_test(crawl crosstalk::crawl crosstalk::postgres)
