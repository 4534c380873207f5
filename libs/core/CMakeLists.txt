crosstalk_library(core PUBLIC fmt::fmt absl::strings absl::time absl::flat_hash_map absl::flat_hash_set)
