# These libraries come from Debian 12. tools/dev/setup/packages.sh names the packages.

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
find_library(SECCOMP_LIBRARY seccomp REQUIRED)

# Linked in, with its codecs beside it. As a shared library RocksDB makes a call for each use of its
# thread-local counters, which is in every comparison of two keys, and holds 3 MB more.
# A sanitizer has to tell its calls from ours, which it can only by the library that they come from.
set(names librocksdb.a bz2 lz4 snappy z zstd)
if(REEVE_SANITIZE)
  set(names rocksdb)
endif()
set(ROCKSDB_LIBRARIES "")
foreach(name IN LISTS names)
  find_library(LIBRARY_${name} ${name} REQUIRED)
  list(APPEND ROCKSDB_LIBRARIES "${LIBRARY_${name}}")
endforeach()

# What every file may use. The precompiled headers are built with exactly these settings.
add_library(common INTERFACE)
target_include_directories(common INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(common INTERFACE REEVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(common INTERFACE Boost::json Boost::url fmt::fmt)
