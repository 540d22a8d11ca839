#include "runtime/definition/variable.hpp"

#include "runtime/base/headers.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/resource.hpp"
#include "runtime/expression/template.hpp"

#include <fmt/core.h>

namespace reeve {

result<checked<variable_definition>, diagnostics> read_variable(const document& source,
                                                                std::string_view name) {
  using namespace reading;
  // Every node keeps every variable in memory.
  constexpr std::size_t most_kilobytes = 64;
  review found{source};
  object_reader top{found.root()};
  variable_definition variable{read_identity(top, variable_kind, name)};
  if (const auto value = top.require("value")) {
    value.refuse_codes();
    variable.value = value.value();
    const auto text = to_json(variable.value);
    if (text.size() > most_kilobytes * 1024)
      value.refuse(fmt::format("a variable may have {} KB at most", most_kilobytes));
    else if (text.find("{{") != std::string::npos && is_text(variable.value))
      value.warn("{{ }} is not filled in inside a variable; steps get it as it is written");
    if (looks_secret(variable.name))
      value.warn(
          "everybody in the workspace can read a variable; if this is a credential, make it a "
          "`kind: secret`");
  }
  top.get("description").text();
  top.finish();
  return std::move(found).conclude(std::move(variable));
}

std::string reading::read_url_with_variables(const field& source) {
  constexpr const char* nowhere = "https://unset.invalid";
  if (!source || !is_text(source.value()) ||
      source.value().get_string().find("{{") == json::string::npos)
    return read_fixed_url(source);
  const auto url = source.accept(text_template::parse(trim(source.value().get_string())));
  if (!url)
    return nowhere;
  const json::value names = json::object{{"vars", source.variables()}};
  const value_scope data{names};
  bool is_complete = true;
  for (const auto& hole : url->holes()) {
    const auto name = hole.source.name_at(1);
    if (hole.source.name_at(0) != "vars" || name.empty()) {
      source.refuse("a template in this URL can name only a variable, as in {{ vars.NAME }}");
      return nowhere;
    }
    source.note_variable_in_url();
    if (hole.has_default)
      continue;
    source.refer_to(reference::kind::variable, name);
    is_complete &= member(source.variables(), name) != nullptr;
  }
  // An admin saved the variables too, so one may hold a port or a path.
  const auto text = is_complete ? source.accept(url->render_text(data)) : std::nullopt;
  if (!text)
    return nowhere;
  check_literal_url(source, trim(*text));
  return std::string{trim(*text)};
}

} // namespace reeve
