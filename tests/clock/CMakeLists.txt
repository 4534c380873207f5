# For LD_PRELOAD: see tests/integration/test_clocks.py.
add_library(shifted_clock MODULE shifted_clock.cpp)
set_target_properties(shifted_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
