#include "actors/documents/loaded_library.hpp"

#include "runtime/documents/errors.hpp"

#include <dlfcn.h>

namespace reeve::documents {

bool loaded_library::load() {
  handle_ = dlopen(file_, RTLD_LAZY);
  return handle_ != nullptr;
}

void* loaded_library::find(const char* symbol) const {
  void* found = handle_ != nullptr ? dlsym(handle_, symbol) : nullptr;
  if (found == nullptr)
    refuse("the server lacks {}; its operator must install the package {}", file_, package_);
  return found;
}

} // namespace reeve::documents
