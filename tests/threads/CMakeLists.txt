# What each program needs to run under ThreadSanitizer.
add_library(thread_sanitizer OBJECT c11_threads.cpp suppressions.cpp)
get_target_property(programs programs MANUALLY_ADDED_DEPENDENCIES)
foreach(program IN LISTS programs)
  target_link_libraries(${program} PRIVATE thread_sanitizer)
endforeach()
