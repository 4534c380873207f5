#include "logger/files.hpp"
#include "logger/section.hpp"

namespace crosstalk::logger {

MakeOutput read_file_output(Section& section) {
  return read_files(section, {{"", section.pattern("path", "")}});
}

}  // namespace crosstalk::logger
