reeve_library(net)
target_link_libraries(net PUBLIC actors PRIVATE CURL::libcurl OpenSSL::SSL spdlog::spdlog)

# The server sets a macro for Beast's headers, the route table's short names would hide others, and
# the dialects use the same names on purpose.
file(GLOB models RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS models/*.cpp)
set_source_files_properties(http/server.cpp gateway/routes.cpp ${models} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

# The binary carries its own OpenAPI document.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS gateway/openapi.yaml)
file(READ gateway/openapi.yaml OPENAPI_YAML)
configure_file("${PROJECT_SOURCE_DIR}/tools/dev/cmake/openapi_yaml.cpp.in" openapi_yaml.cpp @ONLY)
target_sources(net PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/openapi_yaml.cpp")

include(embed)
reeve_embed_folder(net data_files "${CMAKE_CURRENT_SOURCE_DIR}/gateway/data")
# tools/build bundles the web app first.
reeve_embed_folder(net web_files "${PROJECT_SOURCE_DIR}/build/web")
