crosstalk_test(campaign_file crosstalk::campaign_file crosstalk::queries)
