crosstalk_program(impressions-consumer crosstalk::budget_link crosstalk::kafka nlohmann_json::nlohmann_json)
