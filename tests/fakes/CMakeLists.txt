add_library(crosstalk_fakes STATIC bidder.cpp campaigns.cpp)
target_include_directories(crosstalk_fakes PUBLIC ${CMAKE_SOURCE_DIR}/tests)
target_link_libraries(crosstalk_fakes PUBLIC crosstalk::fleet PRIVATE nlohmann_json::nlohmann_json)
