crosstalk_library(reports PUBLIC crosstalk::wins absl::time PRIVATE crosstalk::api crosstalk::csv)
