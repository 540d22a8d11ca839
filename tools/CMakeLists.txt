add_executable(reeve)
reeve_folder_sources(reeve precompiled)
find_library(EDIT_LIBRARY edit REQUIRED)
target_link_libraries(reeve PRIVATE actors net CURL::libcurl spdlog::spdlog yaml-cpp ${EDIT_LIBRARY})

# jemalloc replaces malloc without being called by name, so --as-needed could drop it.
# The sanitizers bring an allocator of their own.
if(NOT REEVE_SANITIZE)
  target_link_options(reeve PRIVATE
    "LINKER:--push-state,--no-as-needed,${JEMALLOC_LIBRARY},--pop-state")
endif()
