reeve_library(storage)
target_link_libraries(storage PUBLIC runtime PRIVATE spdlog::spdlog ${ROCKSDB_LIBRARY})
