#pragma once

#include "actors/scripts/js_value.hpp"

namespace reeve::scripts {

/// The object of native functions that the files of js/ get as `host`. Scripts never see it.
js_value make_host(JSContext* context);

} // namespace reeve::scripts
