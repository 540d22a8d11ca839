# The shapes that the folders' targets share.

option(REEVE_UNITY "Compile the sources of each folder together" ON)

# Precompiles the given headers once, for other targets to reuse.
function(reeve_precompiled_header name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE common)
  foreach(header IN LISTS ARGN)
    # In brackets, CMake keeps the path relative, which lets ccache share it between checkouts.
    target_precompile_headers(${name} PRIVATE <${header}>)
  endforeach()
endfunction()

# Gives `target` every .cpp file under the current folder, and the precompiled header `header`.
# Any further arguments name subfolders to leave out.
function(reeve_folder_sources target header)
  file(GLOB_RECURSE sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp)
  foreach(folder IN ITEMS node_modules ${ARGN})
    list(FILTER sources EXCLUDE REGEX "(^|/)${folder}/")
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC common)
  target_precompile_headers(${target} REUSE_FROM ${header})
endfunction()

# Compiles the sources of each of the target's folders together, in even groups of up to 12. Most of
# a file's time goes on templates that its neighbours use too, so this takes a third as long.
# tools/dev/checks/local_names.py keeps their private names apart.
function(reeve_compile_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP UNITY_BUILD ${REEVE_UNITY})
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources REPLACE "[^/]+$" "_" OUTPUT_VARIABLE folders)
  foreach(source folder IN ZIP_LISTS sources folders)
    set(neighbours ${folders})
    list(FILTER neighbours INCLUDE REGEX "^${folder}$")
    list(LENGTH neighbours count)
    list(APPEND placed_in_${folder} ${source})
    list(LENGTH placed_in_${folder} place)
    math(EXPR group "(${place} - 1) * ((${count} + 11) / 12) / ${count}")
    string(REGEX REPLACE "[/_]+" "_" name "${target}/${folder}/${group}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()

# Makes the current folder a static library.
function(reeve_library name)
  add_library(${name} STATIC)
  reeve_folder_sources(${name} precompiled)
  reeve_compile_together(${name})
endfunction()

# jemalloc replaces malloc without being called by name, so --as-needed could drop it.
# The sanitizers bring an allocator of their own.
function(reeve_use_jemalloc target)
  if(NOT REEVE_SANITIZE)
    target_link_options(${target} PRIVATE
      "LINKER:--push-state,--no-as-needed,${JEMALLOC_LIBRARY},--pop-state")
  endif()
endfunction()
