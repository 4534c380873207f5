crosstalk_library(embedded)

# Builds these files into the library, so that a program runs from any folder.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/queries/*
  ${PROJECT_SOURCE_DIR}/services/*/openapi.json)
set(entries "")
foreach(file IN LISTS files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  string(APPEND entries "{\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT files.inc CONTENT "@entries@" @ONLY)
target_include_directories(crosstalk_embedded PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
