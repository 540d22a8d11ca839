# Every library comes from Debian 12. tools/setup/packages.sh names the packages.

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

# These have no CMake package, or, for RocksDB, one that also looks for all of its codecs.
find_library(CAF_CORE_LIBRARY caf_core REQUIRED)
find_library(CAF_IO_LIBRARY caf_io REQUIRED)
find_library(CAF_OPENSSL_LIBRARY caf_openssl REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(ROCKSDB_LIBRARY rocksdb REQUIRED)

# What every file may use. The precompiled headers are built with exactly these settings.
add_library(common INTERFACE)
target_include_directories(common INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(common INTERFACE REEVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(common INTERFACE Boost::json Boost::url fmt::fmt)
