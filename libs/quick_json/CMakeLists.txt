add_library(crosstalk_quick_json INTERFACE)
add_library(crosstalk::quick_json ALIAS crosstalk_quick_json)
target_link_libraries(crosstalk_quick_json INTERFACE crosstalk::core simdjson::simdjson)
