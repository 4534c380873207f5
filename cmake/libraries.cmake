# What other projects may link: see docs/libraries.md.

# Adds the named folders of libs/ and all that they link, and appends their names to `list`.
function(crosstalk_add_libraries list)
  set(waiting ${ARGN})
  while(waiting)
    list(POP_FRONT waiting name)
    if(name IN_LIST ${list})
      continue()
    endif()
    list(APPEND ${list} ${name})
    add_subdirectory(libs/${name} EXCLUDE_FROM_ALL)
    get_target_property(links crosstalk_${name} INTERFACE_LINK_LIBRARIES) # Private ones too.
    string(REGEX MATCHALL "crosstalk::[a-z0-9_]+" links "${links}")
    list(TRANSFORM links REPLACE crosstalk:: "")
    list(APPEND waiting ${links})
  endwhile()
  return(PROPAGATE ${list})
endfunction()

set(offered_libraries "")
crosstalk_add_libraries(offered_libraries adstxt budget campaign windows)
set(pure_libraries ${offered_libraries})
if(CROSSTALK_LOGGER)
  crosstalk_add_libraries(offered_libraries logger)
endif()
