crosstalk_program(crosstalkctl
  crosstalk::api crosstalk::audit crosstalk::campaign_file crosstalk::daemon crosstalk::directory
  crosstalk::http_client crosstalk::kafka crosstalk::mysql crosstalk::protocol crosstalk::budget_link
  crosstalk::crawler crosstalk::daemon_client
  crosstalk::csv crosstalk::entries crosstalk::reports crosstalk::simulation crosstalk::opening crosstalk::uploads absl::time CLI11::CLI11)
target_compile_definitions(crosstalkctl PRIVATE CROSSTALK_VERSION="${PROJECT_VERSION}")
# Compiles in a third of the time, and runs once.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
