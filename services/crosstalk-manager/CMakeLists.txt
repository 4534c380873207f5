crosstalk_program(crosstalk-manager
  crosstalk::api crosstalk::audit crosstalk::budget_link crosstalk::daemon crosstalk::fleet crosstalk::kafka crosstalk::mysql
  crosstalk::console crosstalk::daemon_client crosstalk::entries crosstalk::http_client crosstalk::reports
  crosstalk::differences crosstalk::elastic crosstalk::election crosstalk::zeromq)

file(GLOB web_sources CONFIGURE_DEPENDS web/*.cpp)
set(console ${CMAKE_SOURCE_DIR}/console)
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS ${console}/src/*)
add_custom_command(OUTPUT console_files.inc
  COMMAND node ${console}/build.mjs ${CMAKE_CURRENT_BINARY_DIR}/console_files.inc
  DEPENDS ${console_sources} ${console}/build.mjs ${console}/package-lock.json
  COMMENT "Bundling the console")
target_sources(crosstalk-manager PRIVATE ${web_sources} console_files.inc)
set_source_files_properties(web/pages.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
