reeve_library(storage)
target_link_libraries(storage PUBLIC runtime
  PRIVATE PostgreSQL::PostgreSQL spdlog::spdlog ${ROCKSDB_LIBRARIES})

# Each script becomes a literal in postgres_store.cpp.
foreach(script postgres_schema postgres_blobs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script}.sql)
  file(READ ${script}.sql text)
  file(CONFIGURE OUTPUT embedded/${script}.inc CONTENT "R\"sql(@text@)sql\"" @ONLY)
endforeach()
set_source_files_properties(postgres_store.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/embedded")
