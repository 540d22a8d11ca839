#pragma once

/// The function `name` of a `loaded_library`.
#define REEVE_LOADED(library, name)                                                                \
  ([] {                                                                                            \
    static const auto found = reinterpret_cast<decltype(&(name))>((library).find(#name));          \
    return found;                                                                                  \
  }())

namespace reeve::documents {

/// A library that is not linked, so that only the workers that need it map it.
class loaded_library {
public:
  constexpr loaded_library(const char* file, const char* package)
      : file_(file), package_(package) {}

  /// Must come before the process is confined. False if the library is missing.
  bool load();
  /// Also finds what the library itself links. If it is missing, the error names its package.
  [[nodiscard]] void* find(const char* symbol) const;

private:
  const char* file_;
  const char* package_;
  void* handle_ = nullptr;
};

} // namespace reeve::documents
