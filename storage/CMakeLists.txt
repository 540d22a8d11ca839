reeve_library(storage)
target_link_libraries(storage PUBLIC runtime
  PRIVATE PostgreSQL::PostgreSQL spdlog::spdlog ${ROCKSDB_LIBRARIES})

# The schema becomes a literal in postgres_store.cpp.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS postgres_schema.sql)
file(READ postgres_schema.sql schema)
file(CONFIGURE OUTPUT embedded/postgres_schema.inc CONTENT "R\"sql(@schema@)sql\"" @ONLY)
set_source_files_properties(postgres_store.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/embedded")
