#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "uploads/frame.hpp"

namespace crosstalk::uploads {

struct Reading {
  Frame::Kind result = Frame::Kind::counted;
  std::string reason;  // Unless it was counted.
  std::vector<std::pair<std::string, std::int64_t>> rows_by_user_agent;
};

// Counts each file's rows, and visits the files in order until `visit` gives false. It blocks.
//
// The reading is done by crosstalk-parquet, from this program's folder. So a file that crashes
// libparquet is merely unreadable, and nobody pays for its 50 MB of code while there are no files.
// Throws if that program cannot run.
void read_files(std::span<const std::string> paths,
                const std::function<bool(std::size_t index, Reading&)>& visit);

}  // namespace crosstalk::uploads
