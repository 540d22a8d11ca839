#pragma once

#include <unicode/ucal.h>
#include <unicode/ucol.h>
#include <unicode/ucurr.h>
#include <unicode/udat.h>
#include <unicode/udata.h>
#include <unicode/udatpg.h>
#include <unicode/uloc.h>
#include <unicode/unumberformatter.h>
#include <unicode/ustring.h>

/// The function `name` of ICU. `load_icu` must have succeeded.
#define REEVE_ICU(name)                                                                            \
  ([] {                                                                                            \
    static const auto found =                                                                      \
        reinterpret_cast<decltype(&(name))>(::reeve::scripts::find_in_icu(REEVE_ICU_TEXT(name)));  \
    return found;                                                                                  \
  }())
/// By now ICU's own macros have added its version to the name.
#define REEVE_ICU_TEXT(name) #name

namespace reeve::scripts {

/// ICU is not linked, so that only the processes that run scripts map it. False if it is missing.
bool load_icu();
void* find_in_icu(const char* symbol);

} // namespace reeve::scripts
