#pragma once

#include "actors/scripts/js_value.hpp"
#include "runtime/expression/script.hpp"

namespace reeve::scripts {

/// What stack traces call the script.
inline constexpr const char* script_file = "<script>";

/// The script parses only by closing the function around it.
struct stray_bracket {
  char symbol;
  std::uint32_t line;
};

/// Makes the script a function of no arguments, and runs none of it.
js_value compile_script(JSContext* context, const script& code);

std::uint32_t count_lines(std::string_view source);

} // namespace reeve::scripts
