crosstalk_library(campaign_file PUBLIC crosstalk::campaign PRIVATE nlohmann_json::nlohmann_json PkgConfig::yaml)
