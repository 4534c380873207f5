# The component "runtime": the programs, with sample settings and the campaign manager's schema.
# tools/parquet-reader adds its own program and libraries.
file(GLOB daemons RELATIVE ${PROJECT_SOURCE_DIR}/services ${PROJECT_SOURCE_DIR}/services/*)
install(TARGETS ${daemons} crosstalkctl COMPONENT runtime)
install(DIRECTORY config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/crosstalk COMPONENT runtime)
install(FILES queries/campaign-manager-schema.sql
  DESTINATION ${CMAKE_INSTALL_DATADIR}/crosstalk COMPONENT runtime)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)

# The component "development": the libraries and headers for find_package(crosstalk).
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/crosstalk)
foreach(name IN LISTS offered_libraries)
  set(part logger)
  if(name IN_LIST pure_libraries)
    set(part pure)
  endif()
  set_target_properties(crosstalk_${name} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS crosstalk_${name} EXPORT crosstalk-${part} COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/crosstalk)
  install(DIRECTORY libs/${name} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/crosstalk
    COMPONENT development FILES_MATCHING PATTERN *.hpp)
endforeach()
foreach(part pure logger)
  install(EXPORT crosstalk-${part} NAMESPACE crosstalk:: DESTINATION ${package_folder}
    COMPONENT development)
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(crosstalk-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  cmake/crosstalk-config.cmake
  cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/crosstalk-config-version.cmake
  DESTINATION ${package_folder} COMPONENT development)
