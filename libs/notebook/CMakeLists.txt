crosstalk_library(notebook PUBLIC crosstalk::budget crosstalk::election
  PRIVATE crosstalk::queries nlohmann_json::nlohmann_json)
