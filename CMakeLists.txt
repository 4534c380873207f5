cmake_minimum_required(VERSION 3.25)
project(crosstalk VERSION 0.1.0 LANGUAGES CXX)

# Inside another project there are only the libraries of docs/libraries.md, built with its flags.
set(CROSSTALK_PROGRAMS ${PROJECT_IS_TOP_LEVEL})
option(CROSSTALK_LOGGER "Inside another project, offer crosstalk::logger too" ON)

if(CROSSTALK_PROGRAMS)
  set(CROSSTALK_LOGGER ON)
  include(cmake/toolchain.cmake)
endif()
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/libraries.cmake)
if(NOT CROSSTALK_PROGRAMS)
  return()
endif()

include(CTest)
include(GNUInstallDirs)
add_custom_target(programs) # All that crosstalk_program makes, so not the unit tests.
crosstalk_add_folders(libs services tools)
include(cmake/install.cmake)
add_subdirectory(packaging)
if(BUILD_TESTING)
  include(cmake/testing.cmake)
  crosstalk_add_folders(tests/unit)
endif()
