crosstalk_program(impressions-consumer crosstalk::allocator crosstalk::api crosstalk::budget_link crosstalk::kafka crosstalk::uploads nlohmann_json::nlohmann_json)
