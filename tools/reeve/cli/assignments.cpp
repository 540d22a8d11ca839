#include "tools/reeve/cli/assignments.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/yaml_scalar.hpp"
#include "runtime/model/step.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

json::value input_value(const json::value& declared, const std::string& text) {
  const auto type = text_member(declared, "type");
  if (const auto* choices = field(declared, "choices").if_array();
      choices != nullptr && type != "array")
    for (const auto& choice : *choices)
      if (to_display(choice) == text)
        return choice;
  const input_rule rule{.type = std::string{type}};
  return type.empty() || rule.takes_text() ? json::value(text) : typed_value(text);
}

} // namespace

json::value typed_value(const std::string& text) {
  if (auto parsed = parse_json(text))
    return std::move(*parsed);
  if (auto plain = reading::type_scalar("?", text); plain && !plain->is_null())
    return std::move(*plain);
  return json::string{text};
}

attempt<std::pair<std::string, std::string>> split_assignment(const std::string& given,
                                                              std::string_view usage) {
  const auto text = to_valid_utf8(given);
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    is_quoted ^= text[at] == '"';
    if (text[at] == '=' && !is_quoted && at > 0)
      return std::pair{text.substr(0, at), text.substr(at + 1)};
  }
  return failure{exit_code::usage, fmt::format("{}, not \"{}\"", usage, text)};
}

std::optional<failure> add_inputs(client& api, json::object& into,
                                  const std::vector<std::string>& given,
                                  const json::value& declared) {
  for (const auto& one : given) {
    const auto input = split_assignment(one, "--input takes NAME=VALUE");
    if (!input)
      return input.error();
    const auto& [name, text] = *input;
    if (text_member(field(declared, name), "type") == "file" && !text.starts_with('{')) {
      auto file = api.upload_file(std::string_view{text}.substr(text.starts_with('@') ? 1 : 0));
      if (!file)
        return file.error();
      into[name] = *std::move(file);
      continue;
    }
    into[name] = input_value(field(declared, name), text);
  }
  return std::nullopt;
}

} // namespace reeve::cli
