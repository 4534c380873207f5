crosstalk_library(differences PUBLIC crosstalk::budget PRIVATE crosstalk::api crosstalk::elastic fmt::fmt)
