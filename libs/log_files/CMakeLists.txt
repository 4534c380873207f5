crosstalk_library(log_files
  PUBLIC crosstalk::log_lines
  PRIVATE PkgConfig::deflate PkgConfig::xxhash PkgConfig::zlib PkgConfig::zstd)
