#include "logger/files.hpp"

namespace crosstalk::logger {

MakeOutput read_multi_output(Section& section) {
  return read_files(section, read_path_rules(section));
}

}  // namespace crosstalk::logger
