crosstalk_library(budget PUBLIC crosstalk::flight crosstalk::reports crosstalk::wins absl::btree)
