reeve_library(runtime)
target_link_libraries(runtime PRIVATE
  OpenSSL::Crypto simdjson::simdjson yaml-cpp ZLIB::ZLIB ${CCTZ_LIBRARY} ${RE2_LIBRARY})
