crosstalk_library(log PUBLIC crosstalk::core PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json)
