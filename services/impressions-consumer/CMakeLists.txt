crosstalk_program(impressions-consumer crosstalk::budget_link crosstalk::kafka nlohmann_json::nlohmann_json)

# librdkafka allocates each record on one thread and frees it on another, which glibc does slowly.
if(NOT CROSSTALK_SANITIZE)
  target_link_libraries(impressions-consumer PRIVATE PkgConfig::jemalloc)
endif()
