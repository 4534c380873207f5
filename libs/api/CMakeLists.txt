crosstalk_library(api PUBLIC crosstalk::core nlohmann_json::nlohmann_json)
