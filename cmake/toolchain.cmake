set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-g1")

add_compile_options(-Wall -Wextra -Wshadow=local -Werror -Wno-missing-field-initializers)
# GCC 12 reports overlaps that cannot happen inside std::string (GCC bug 105329).
add_compile_options(-Wno-restrict)
add_link_options(-Wl,--as-needed)

set(CROSSTALK_SANITIZE "" CACHE STRING "Value of -fsanitize=, or empty for none")
if(CROSSTALK_SANITIZE)
  add_compile_options(-fsanitize=${CROSSTALK_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CROSSTALK_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout on a machine share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
