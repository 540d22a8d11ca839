reeve_library(runtime)
target_link_libraries(runtime PRIVATE
  OpenSSL::Crypto simdjson::simdjson yaml-cpp ZLIB::ZLIB ${CCTZ_LIBRARY} ${RE2_LIBRARY})

# The ready-made connectors become entries of a table in connectors/ready_made.cpp.
file(GLOB ready_made_files CONFIGURE_DEPENDS connectors/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ready_made_files})
foreach(file IN LISTS ready_made_files)
  cmake_path(GET file STEM type)
  file(READ "${file}" text)
  string(APPEND ready_made "{\"${type}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/ready_made.inc CONTENT "@ready_made@" @ONLY)
set_source_files_properties(connectors/ready_made.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/embedded")
