crosstalk_program(data-logger crosstalk::api crosstalk::logger)

# Records and batches are freed as fast as they are made, and glibc would hand the pages back.
if(NOT CROSSTALK_SANITIZE)
  target_link_libraries(data-logger PRIVATE PkgConfig::jemalloc)
endif()
