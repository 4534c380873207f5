crosstalk_test(store crosstalk::store nlohmann_json::nlohmann_json)
