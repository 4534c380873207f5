crosstalk_library(campaign_file PUBLIC crosstalk::campaign PRIVATE PkgConfig::yaml)
