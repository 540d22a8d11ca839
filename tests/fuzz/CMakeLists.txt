# The libFuzzer programs, as a project of its own, which tools/fuzz builds with Clang.
cmake_minimum_required(VERSION 3.25)
project(reeve_fuzz VERSION 0 LANGUAGES CXX)

cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/tools/dev/cmake")
include(toolchain)
include(dependencies)
include(targets)

# g++ is the compiler whose warnings count.
add_compile_options(-w -O1 -gline-tables-only -ffunction-sections -fdata-sections
  -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined LINKER:--gc-sections)

reeve_precompiled_header(precompiled runtime/precompiled.hpp)
add_subdirectory("${PROJECT_SOURCE_DIR}/runtime" runtime EXCLUDE_FROM_ALL)
get_target_property(runtime_libraries runtime LINK_LIBRARIES)

# Makes a library of the sources that the patterns match.
function(fuzzed_library name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PRIVATE "${PROJECT_BINARY_DIR}/runtime/embedded")
  target_link_libraries(${name} PUBLIC ${runtime_libraries})
  target_precompile_headers(${name} REUSE_FROM precompiled)
endfunction()

fuzzed_library(base runtime/base/*.cpp tests/fuzz/properties.cpp)
fuzzed_library(schedule runtime/schedule/*.cpp)
fuzzed_library(expression runtime/expression/*.cpp)
fuzzed_library(body runtime/formats/body.cpp runtime/formats/charset.cpp runtime/formats/form.cpp)
fuzzed_library(document runtime/documents/*.cpp runtime/formats/wording.cpp)
fuzzed_library(stream net/clients/event_stream.cpp)

# The program `name` runs the function fuzz_`name`, which reeve_tests also calls.
function(fuzz_target name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN} base)
  target_link_options(${name} PRIVATE LINKER:--defsym=LLVMFuzzerTestOneInput=fuzz_${name})
endfunction()

fuzz_target(bodies body)
fuzz_target(cron schedule)
fuzz_target(documents document)
fuzz_target(event_streams stream)
fuzz_target(filters expression)
# It reads stored definitions, so it needs every kind of step, and with them most of runtime/.
fuzz_target(stored_values runtime)
fuzz_target(templates expression schedule)
