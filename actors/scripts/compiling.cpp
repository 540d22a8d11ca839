#include "actors/scripts/compiling.hpp"

#include <fmt/core.h>

namespace reeve::scripts {
namespace {

JSValue parse_program(JSContext* context, const std::string& program) {
  return JS_Eval(context, program.c_str(), program.size(), script_file,
                 JS_EVAL_FLAG_STRICT | JS_EVAL_FLAG_COMPILE_ONLY);
}

std::uint32_t line_of_syntax_error(JSContext* context) {
  std::uint32_t line = 0;
  JS_ToUint32(context, &line, property_of(context, JS_GetException(context), "lineNumber").get());
  return line;
}

js_value compile_function(JSContext* context, const script& code, std::string_view keyword) {
  const bool is_expression = code.written_as == script::form::expression;
  const auto declaration = is_expression
                               ? fmt::format("{} $script() {{return ({}\n)}}", keyword, code.source)
                               : fmt::format("{} $script() {{{}\n}}", keyword, code.source);
  // A declaration is hoisted, so the program can throw the function before anything else runs.
  const auto program =
      checked(parse_program(context, fmt::format("{{throw $script; {}}}", declaration)));
  // Text that closes the round bracket cannot also close a square one.
  if (is_expression) {
    const auto other =
        parse_program(context, fmt::format("{} $script() {{[{}\n]}}", keyword, code.source));
    if (JS_IsException(other))
      throw stray_bracket{')', line_of_syntax_error(context)};
    JS_FreeValue(context, other);
  }
  JS_EvalFunction(context, program);
  js_value function{context, JS_GetException(context)};
  if (!JS_IsFunction(context, function.get())) {
    JS_Throw(context, function.release());
    throw js_thrown{};
  }
  if (const js_text source{context, function.get()}; source.view() != declaration)
    throw stray_bracket{'}', count_lines(source.view())};
  return function;
}

} // namespace

js_value compile_script(JSContext* context, const script& code) {
  const bool may_wait = code.source.find("await") != std::string::npos;
  return compile_function(context, code, may_wait ? "async function" : "function");
}

std::uint32_t count_lines(std::string_view source) {
  if (source.ends_with('\n'))
    source.remove_suffix(1);
  return static_cast<std::uint32_t>(std::ranges::count(source, '\n')) + 1;
}

} // namespace reeve::scripts
