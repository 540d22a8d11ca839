# The shapes that the folders' targets share.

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
function(reeve_folder_sources target header)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX /node_modules/)
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC common)
  target_precompile_headers(${target} REUSE_FROM ${header})
endfunction()

# Makes the current folder a static library.
function(reeve_library name)
  add_library(${name} STATIC)
  reeve_folder_sources(${name} precompiled)
endfunction()
