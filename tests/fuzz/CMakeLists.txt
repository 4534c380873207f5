# A project of its own, which tools/fuzz builds with clang. It compiles the parsers' files alone:
# their libraries would bring in the HTTP server, Kafka and MySQL, at several times the cost.
cmake_minimum_required(VERSION 3.25)
project(crosstalk_fuzz LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${CMAKE_SOURCE_DIR}/../..)
set(CROSSTALK_SANITIZE address,undefined,float-cast-overflow CACHE STRING "")
set(CROSSTALK_PROGRAMS ON)
set(CROSSTALK_LOGGER ON)
include(${root}/cmake/toolchain.cmake)
include(${root}/cmake/dependencies.cmake)

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link -ffunction-sections -w)
add_compile_options(-fclang-abi-compat=17) # Later ones name templates unlike GCC's libraries.
add_compile_definitions(NDEBUG _GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer -Wl,--gc-sections)
include_directories(${root}/libs)
link_libraries(fmt::fmt absl::strings absl::time absl::flat_hash_map simdjson::simdjson
  PkgConfig::idn2 PkgConfig::psl PkgConfig::re2 PkgConfig::xxhash PkgConfig::yaml)

# targets/NAME.cpp as bin/NAME. Further arguments are patterns of files in libs/, less the ".cpp".
function(fuzz_target name)
  add_executable(${name} main.cpp targets/${name}.cpp)
  set_target_properties(${name} PROPERTIES COMPILE_DEFINITIONS CROSSTALK_TARGET=${name}_target)
  target_link_libraries(${name} fmt_again)
  list(TRANSFORM ARGN REPLACE ".+" "${root}/libs/\\0.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${root}/libs/core/*.cpp ${ARGN})
  foreach(source IN LISTS sources) # Targets share each file's object.
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${root}/libs OUTPUT_VARIABLE object)
    string(MAKE_C_IDENTIFIER ${object} object)
    if(NOT TARGET ${object})
      add_library(${object} OBJECT ${source})
    endif()
    target_link_libraries(${name} ${object})
  endforeach()
endfunction()

# Clang and GCC also name one template of libfmt 9 differently, so this makes it once more.
file(CONFIGURE OUTPUT fmt.cpp CONTENT [[
  #include <fmt/format.h>
  void instantiate(std::string& text) { fmt::format_to(std::back_inserter(text), "{}", 0); }
]])
add_library(fmt_again OBJECT ${CMAKE_BINARY_DIR}/fmt.cpp)
target_compile_options(fmt_again PRIVATE -DFMT_HEADER_ONLY -fno-inline -fno-sanitize=all)

add_library(plain_json OBJECT plain_json.cpp)

fuzz_target(adstxt adstxt/* api/json api/parse crawl/domain_list crawl/listing crawl/sellers_reader
  csv/sheet)
fuzz_target(frames ad_groups/formats api/json api/parse budget_link/messages log_lines/record
  logger/framing protocol/command protocol/context protocol/lease protocol/snapshot
  store/command_check store/zmtp)
fuzz_target(money campaign/row campaign/pacing campaign/typed_text campaign_file/column csv/amounts
  csv/sheet log_lines/rotation reports/calendar reports/invoice reports/zone_names)
fuzz_target(paths adstxt/blanks crawl/robots log_lines/pattern log_lines/record log_lines/rotation)
fuzz_target(rules api/json api/parse campaign/* campaign_file/* csv/sheet fleet/weights)
fuzz_target(store api/json api/parse log_files/formats log_lines/position protocol/command
  protocol/context protocol/snapshot store/*)
fuzz_target(wins api/json api/parse entries/entry windows/checkpoint windows/insertion
  windows/integer wins/*)
foreach(name IN ITEMS adstxt frames rules wins)
  target_link_libraries(${name} plain_json)
endforeach()
