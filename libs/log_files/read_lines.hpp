#pragma once

#include <functional>
#include <string_view>

#include "log_files/disk.hpp"

namespace crosstalk::log_files {

// Visits each line, without its line break, of a plain, gzip or zstd file, as far as it went when
// opened. Throws for one that is damaged or cut short, after visiting the whole lines before that.
void read_lines(const Path& path, const std::function<void(std::string_view)>& visit);

}  // namespace crosstalk::log_files
