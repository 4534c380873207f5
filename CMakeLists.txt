cmake_minimum_required(VERSION 3.25)
project(crosstalk VERSION 0.1.0 LANGUAGES CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(CTest)

crosstalk_add_folders(libs services tools)
if(BUILD_TESTING)
  include(cmake/testing.cmake)
  crosstalk_add_folders(tests/unit)
endif()
