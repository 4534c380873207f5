# Apache's pyarrow wheel carries libparquet and its headers. tools/setup links it as .deps/arrow.
set(CROSSTALK_ARROW ${CMAKE_SOURCE_DIR}/.deps/arrow CACHE PATH "The folder of an unpacked pyarrow")
file(GLOB arrow_libraries CONFIGURE_DEPENDS ${CROSSTALK_ARROW}/libarrow.so.* ${CROSSTALK_ARROW}/libparquet.so.*)
if(NOT arrow_libraries)
  message(WARNING "No libparquet in ${CROSSTALK_ARROW}, so Parquet files cannot be counted. Run tools/setup.")
  return()
endif()

crosstalk_program(crosstalk-parquet crosstalk::core ${arrow_libraries})
target_include_directories(crosstalk-parquet SYSTEM PRIVATE ${CROSSTALK_ARROW}/include)
add_dependencies(crosstalk_uploads crosstalk-parquet)
