# Adds some of a service's own object files to `service_objects`.
function(take_objects service)
  list(JOIN ARGN "|" names)
  list(APPEND service_objects "$<FILTER:$<TARGET_OBJECTS:${service}>,INCLUDE,/(${names})\\.cpp\\.o$>")
  set(service_objects ${service_objects} PARENT_SCOPE)
endfunction()

take_objects(budget-controller ad_group_desk ad_group_keeper ad_group_routes controller foresight
  import keeper leadership managers opener predicted_spend routes slice_keeper)
take_objects(crosstalk-manager helm lease_holder memory_keeper steering store_link)
take_objects(impressions-consumer brokers consumer outcomes)
take_objects(spend-aggregator bid_watch)

# platform/ takes the place of some files of these libraries. If a service calls a function of such
# a file that platform/ lacks, the link fails with duplicate symbols: add the function there.
file(GLOB sources CONFIGURE_DEPENDS *.cpp platform/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(simulated_world OBJECT ${sources})
target_include_directories(simulated_world PRIVATE ${CMAKE_SOURCE_DIR}/services)
target_link_libraries(simulated_world
  INTERFACE ${service_objects}
  PUBLIC crosstalk_fakes crosstalk::api crosstalk::budget_link crosstalk::kafka crosstalk::ledger
    crosstalk::notebook crosstalk::opening crosstalk::store simdjson::simdjson)

add_executable(run_seeds main.cpp)
set_target_properties(run_seeds PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
target_link_libraries(run_seeds PRIVATE simulated_world)
