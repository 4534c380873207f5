crosstalk_library(queries PUBLIC crosstalk::core)

# Builds every file of queries/ into the library, so that a daemon runs from any folder.
file(GLOB files CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/queries/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT files.inc CONTENT "@entries@" @ONLY)
target_include_directories(crosstalk_queries PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
