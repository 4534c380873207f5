crosstalk_test(campaign crosstalk::campaign nlohmann_json::nlohmann_json)
