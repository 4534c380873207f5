crosstalk_library(entries PUBLIC crosstalk::wins PRIVATE crosstalk::api absl::time)
