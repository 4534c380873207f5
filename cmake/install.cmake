# The component "runtime": the programs, with sample settings and the campaign manager's schema.
# tools/parquet-reader adds its own program and libraries.
file(GLOB daemons RELATIVE ${PROJECT_SOURCE_DIR}/services ${PROJECT_SOURCE_DIR}/services/*)
install(TARGETS ${daemons} crosstalkctl COMPONENT runtime)
install(DIRECTORY config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/crosstalk COMPONENT runtime)
install(FILES queries/campaign-manager-schema.sql
  DESTINATION ${CMAKE_INSTALL_DATADIR}/crosstalk COMPONENT runtime)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)
