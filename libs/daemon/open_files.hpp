#pragma once

#include <sys/resource.h>

namespace crosstalk {

// Raises the soft limit on descriptors, which is usually 1,024, to the hard one.
inline void allow_many_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace crosstalk
