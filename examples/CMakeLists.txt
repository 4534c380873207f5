# A project of its own, which uses Crosstalk's libraries. See docs/libraries.md.
cmake_minimum_required(VERSION 3.25)
project(crosstalk_examples LANGUAGES CXX)

set(CROSSTALK_GIT_URL "" CACHE STRING "Build Crosstalk from here, in place of an installed one")
if(CROSSTALK_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(crosstalk GIT_REPOSITORY ${CROSSTALK_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(crosstalk)
else()
  find_package(crosstalk 0.1 REQUIRED)
endif()

add_executable(list-sellers list_sellers.cpp)
target_link_libraries(list-sellers PRIVATE crosstalk::adstxt)

if(TARGET crosstalk::logger)
  add_executable(spend-output spend_output.cpp)
  target_link_libraries(spend-output PRIVATE crosstalk::logger)
endif()
