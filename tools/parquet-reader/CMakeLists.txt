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

# The two libraries go to a folder of our own, which the program finds wherever the prefix is moved.
set(arrow_folder lib/crosstalk)
cmake_path(RELATIVE_PATH arrow_folder BASE_DIRECTORY ${CMAKE_INSTALL_BINDIR} OUTPUT_VARIABLE from_program)
set_target_properties(crosstalk-parquet PROPERTIES INSTALL_RPATH $ORIGIN/${from_program})
install(TARGETS crosstalk-parquet COMPONENT runtime)
install(FILES ${arrow_libraries} DESTINATION ${arrow_folder} COMPONENT runtime)
install(CODE "
  if(CMAKE_INSTALL_DO_STRIP)
    file(GLOB libraries \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${arrow_folder}/*.so.*\")
    execute_process(COMMAND ${CMAKE_STRIP} \${libraries} COMMAND_ERROR_IS_FATAL ANY)
  endif()" COMPONENT runtime)

file(REAL_PATH ${CROSSTALK_ARROW} wheel)
file(GLOB arrow_notices ${wheel}-*.dist-info/licenses/*)
install(FILES ${arrow_notices} DESTINATION ${CMAKE_INSTALL_DOCDIR}/arrow COMPONENT runtime)
