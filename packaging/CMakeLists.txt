# The Debian package: the components "runtime" and "debian". tools/package builds it.
set(only_in_package COMPONENT debian EXCLUDE_FROM_ALL)

set(units "")
foreach(daemon IN LISTS daemons)
  string(REGEX REPLACE "^(crosstalk-)?(.+)" "crosstalk-\\2.service" unit ${daemon})
  set(own_settings "")
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/systemd/${daemon}.conf)
    file(READ systemd/${daemon}.conf own_settings)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS systemd/${daemon}.conf)
  endif()
  configure_file(systemd/daemon.service.in units/${unit} @ONLY)
  list(APPEND units ${unit})
endforeach()
list(JOIN units " " units)
list(JOIN daemons " " daemons)
configure_file(systemd/crosstalk.target.in units/crosstalk.target @ONLY)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/units/ DESTINATION lib/systemd/system ${only_in_package})

install(FILES ../config/config.json DESTINATION /etc/crosstalk ${only_in_package})
install(FILES debian/environment DESTINATION /etc/crosstalk
  PERMISSIONS OWNER_READ OWNER_WRITE ${only_in_package})
install(FILES debian/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} ${only_in_package})
file(GLOB pages ../docs/*.md)
install(FILES ${pages} ../CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} ${only_in_package})

foreach(file conffiles postinst prerm postrm)
  configure_file(debian/${file} ${file} @ONLY)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/${file})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL runtime debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Local build <crosstalk@example.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "control plane for real-time ad bidders")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Seven daemons tell RTB4FREE bidders what to run, count what they spend
exactly once, and land each campaign on its budget. They need MySQL or MariaDB
and Apache Kafka, on this machine or another.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, init-system-helpers (>= 1.52), tzdata")
include(CPack)
