crosstalk_test(fleet crosstalk::fleet nlohmann_json::nlohmann_json)
