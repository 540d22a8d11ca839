reeve_library(runtime)
target_link_libraries(runtime PRIVATE
  OpenSSL::Crypto simdjson::simdjson yaml-cpp ZLIB::ZLIB ${CCTZ_LIBRARY} ${RE2_LIBRARY})

# These set a macro for a library's headers.
set_source_files_properties(formats/inflater.cpp formats/schema.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

# Writes the YAML files of `folder` as the entries of a list in definition/data_files.cpp.
function(embed_data_files folder)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}/*.yaml")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY name)
    file(READ "${file}" text)
    string(APPEND entries "{\"${name}\", \"runtime/${file}\", R\"yaml(${text})yaml\"},\n")
  endforeach()
  cmake_path(GET folder FILENAME list)
  file(CONFIGURE OUTPUT embedded/${list}.inc CONTENT "@entries@" @ONLY)
endfunction()

embed_data_files(connectors/ready_made)
embed_data_files(webhook/senders)
set_source_files_properties(definition/data_files.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/embedded")
