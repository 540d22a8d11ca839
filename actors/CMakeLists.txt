reeve_library(actors)
target_link_libraries(actors PUBLIC storage
  PRIVATE OpenSSL::SSL spdlog::spdlog ${CAF_CORE_LIBRARY} ${CAF_IO_LIBRARY} ${CAF_OPENSSL_LIBRARY}
    ${CCTZ_LIBRARY} ${RE2_LIBRARY} ${SECCOMP_LIBRARY})

include(documents)
reeve_use_document_libraries(actors)

include(scripts)
reeve_use_quickjs(actors)
# They run in this order.
reeve_embed_scripts(actors scripts/js node_modules/decimal.js/decimal.js
  values.js console.js globals.js mending.js locales.js warming.js)
