crosstalk_test(fuzz crosstalk::ad_groups crosstalk::api crosstalk::budget_link crosstalk::campaign_file
  crosstalk::crawl crosstalk::csv crosstalk::entries crosstalk::fleet crosstalk::logger crosstalk::store
  crosstalk::windows PkgConfig::re2 PkgConfig::xxhash)

set(fuzz ${CMAKE_SOURCE_DIR}/tests/fuzz)
file(GLOB targets CONFIGURE_DEPENDS ${fuzz}/targets/*.cpp)
target_sources(fuzz_test PRIVATE ${targets} ${fuzz}/plain_json.cpp)
target_include_directories(fuzz_test PRIVATE ${fuzz})
