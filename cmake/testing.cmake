find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

# The tests of this folder as tests/NAME_test. Further arguments are the libraries under test.
# They run in the checkout's root, so that cases are at tests/... and ../shared/cases/...
function(crosstalk_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  target_compile_options(${name}_test PRIVATE -O0) # Builds in half the time.
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock_main ${RAPIDCHECK})
  gtest_discover_tests(${name}_test
    WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}
    DISCOVERY_MODE PRE_TEST
    PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
