#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace parquet {
class ParquetFileReader;
}

namespace crosstalk::uploads {

// The file may yet become readable, as one that is being copied does.
class Unfinished : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Opens a file as if this were its only column. Throws with the cause.
std::unique_ptr<parquet::ParquetFileReader> open_column(const std::string& path,
                                                        const std::string& column);

}  // namespace crosstalk::uploads
