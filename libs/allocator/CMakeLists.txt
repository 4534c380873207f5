# librdkafka allocates each record on one thread and frees it on another, which glibc does slowly.
# Sanitizers bring an allocator of their own.
add_library(crosstalk_allocator OBJECT jemalloc.cpp)
add_library(crosstalk::allocator ALIAS crosstalk_allocator)
if(NOT CROSSTALK_SANITIZE)
  target_link_libraries(crosstalk_allocator INTERFACE PkgConfig::jemalloc)
endif()
