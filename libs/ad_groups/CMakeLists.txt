crosstalk_library(ad_groups PUBLIC crosstalk::budget PRIVATE crosstalk::api simdjson::simdjson)
