#pragma once

#include <string_view>

namespace reeve {

/// The text of `TYPE.yaml` in this folder, as it was at build time; empty if there is none.
std::string_view ready_made_yaml(std::string_view type);

} // namespace reeve
