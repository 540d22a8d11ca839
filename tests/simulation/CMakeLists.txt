# Apart from the Catch2 tests, because it is optimised: its worth is in how many seeds it plays.
add_executable(reeve_simulation)
reeve_folder_sources(reeve_simulation precompiled)
target_link_libraries(reeve_simulation PRIVATE actors spdlog::spdlog)
reeve_use_jemalloc(reeve_simulation)
