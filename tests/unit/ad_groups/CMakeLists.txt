crosstalk_test(ad_groups crosstalk::ad_groups)
