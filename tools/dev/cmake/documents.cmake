# The libraries that read and write documents.

# The small ones are linked. libxml2 and Poppler bring dozens of others, so workers load them by
# name, and only their headers count here.
function(reeve_use_document_libraries target)
  foreach(name cmark-gfm-extensions cmark-gfm csv gumbo zip)
    find_library(LIBRARY_${name} ${name} REQUIRED)
    target_link_libraries(${target} PRIVATE "${LIBRARY_${name}}")
  endforeach()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(LOADED REQUIRED libxml-2.0 poppler-glib)
  list(TRANSFORM LOADED_INCLUDE_DIRS PREPEND -isystem)
  set_source_files_properties(documents/pdf.cpp documents/xml.cpp PROPERTIES
    COMPILE_OPTIONS "${LOADED_INCLUDE_DIRS}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
