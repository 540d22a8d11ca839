#include "actors/scripts/icu.hpp"

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace reeve::scripts {
namespace {

void* icu_library() {
  static void* const library = dlopen("libicui18n.so." U_ICU_VERSION_SHORT, RTLD_LAZY);
  return library;
}

} // namespace

bool load_icu() {
  static const bool is_loaded = [] {
    if (icu_library() == nullptr)
      return false;
    // Its data is in a library too, so it need not look for files.
    auto status = U_ZERO_ERROR;
    REEVE_ICU(udata_setFileAccess)(UDATA_NO_FILES, &status);
    return true;
  }();
  return is_loaded;
}

void* find_in_icu(const char* symbol) {
  void* found = dlsym(icu_library(), symbol);
  if (found == nullptr)
    throw std::runtime_error{std::string{"ICU has no "} + symbol};
  return found;
}

} // namespace reeve::scripts
