crosstalk_library(crawler
  PUBLIC crosstalk::crawl crosstalk::daemon crosstalk::directory 
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash)
target_compile_definitions(crosstalk_crawler PRIVATE CROSSTALK_VERSION="${PROJECT_VERSION}")

# Each store announces itself, so programs link them as objects: from an archive they would be dropped.
file(GLOB stores CONFIGURE_DEPENDS stores/*.cpp)
add_library(crosstalk_stores OBJECT ${stores})
target_link_libraries(crosstalk_stores PRIVATE crosstalk::crawl crosstalk::mysql crosstalk::postgres)
target_link_libraries(crosstalk_crawler
  INTERFACE $<TARGET_OBJECTS:crosstalk_stores> crosstalk::mysql crosstalk::postgres)
