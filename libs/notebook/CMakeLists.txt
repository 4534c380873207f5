crosstalk_library(notebook PUBLIC crosstalk::budget crosstalk::mysql
  PRIVATE crosstalk::queries nlohmann_json::nlohmann_json)
