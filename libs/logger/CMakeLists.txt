crosstalk_library(logger
  PUBLIC crosstalk::http_client crosstalk::kafka crosstalk::log_files
  PRIVATE crosstalk::api crosstalk::elastic crosstalk::protocol crosstalk::zeromq)

# NAME_output.cpp is the output of type NAME. It defines read_NAME_output, and needs no other line.
file(GLOB outputs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_output.cpp)
list(TRANSFORM outputs REPLACE "(.*)_output.cpp" "OUTPUT_TYPE(\\1)\n")
list(JOIN outputs "" types)
file(CONFIGURE OUTPUT output_types.inc CONTENT "@types@" @ONLY)
target_include_directories(crosstalk_logger PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
