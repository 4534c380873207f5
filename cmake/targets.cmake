# Adds each folder with a CMakeLists.txt directly below the given parents, unless it is there.
function(crosstalk_add_folders)
  get_directory_property(added SUBDIRECTORIES)
  foreach(parent IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      if(NOT folder IN_LIST added)
        add_subdirectory(${folder})
      endif()
    endforeach()
  endforeach()
endfunction()

# The sources of this folder as crosstalk::NAME. Further arguments go to target_link_libraries.
function(crosstalk_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(crosstalk_${name} STATIC ${sources})
  add_library(crosstalk::${name} ALIAS crosstalk_${name})
  target_include_directories(crosstalk_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/libs>)
  target_compile_features(crosstalk_${name} PUBLIC cxx_std_20)
  target_link_libraries(crosstalk_${name} ${ARGN})
endfunction()

# The sources of this folder as bin/NAME. Further arguments are the libraries it links.
function(crosstalk_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(programs ${name})
endfunction()

# librdkafka allocates each record on one thread and frees it on another, which glibc does slowly.
function(crosstalk_reads_kafka_fast name)
  if(NOT CROSSTALK_SANITIZE)
    target_link_libraries(${name} PRIVATE PkgConfig::jemalloc)
  endif()
endfunction()
