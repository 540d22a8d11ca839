#include "runtime/agent/output_format.hpp"

#include "runtime/base/text.hpp"

#include <re2/re2.h>

namespace reeve {
namespace {

bool is_markdown(std::string_view text) {
  static const RE2 formatting{R"((?m)^#{1,6} +\S)"                                        // heading
                              R"(|^ *(?:[-*+]|\d+[.)]) +\S.*\s+^ *(?:[-*+]|\d+[.)]) +\S)" // list
                              R"(|\|.*\n *\|? *:?-{3,}:? *\|)"                            // table
                              R"(|^ *```)"                                                // code
                              R"(|(?:^|[\s(])\*\*[^\s*][^*\n]*\*\*)"                      // bold
                              R"(|\[[^\]\n]+\]\(https?://[^)\s]+\))"};                    // link
  return RE2::PartialMatch({text.data(), text.size()}, formatting);
}

} // namespace

std::string_view without_code_fence(std::string_view text) {
  constexpr std::string_view fence = "```";
  text = trim(text);
  if (text.size() < 2 * fence.size() || !text.starts_with(fence) || !text.ends_with(fence))
    return text;
  auto inside = trim(text.substr(fence.size(), text.size() - 2 * fence.size()));
  if (equals_ignoring_case(inside.substr(0, 4), "json"))
    inside.remove_prefix(4);
  return trim(inside);
}

std::optional<json::value> json_in_text(std::string_view text) {
  text = without_code_fence(text);
  if (!text.starts_with('{') && !text.starts_with('['))
    return std::nullopt;
  auto parsed = parse_json(text);
  if (!parsed)
    return std::nullopt;
  return *std::move(parsed);
}

std::optional<json::value> json_in_answer(std::string_view text) {
  constexpr std::string_view fence = "```";
  const auto first = text.find(fence);
  if (auto whole = json_in_text(text); whole || first == std::string_view::npos)
    return whole;
  // Of two fences, neither is known to be the answer, and what spans both is no JSON.
  return json_in_text(text.substr(first, text.rfind(fence) + fence.size() - first));
}

formatted_output format_output(json::value output) {
  if (output.is_structured())
    return {"json", std::move(output)};
  if (!is_text(output))
    return {"plainText", std::move(output)};
  if (auto parsed = json_in_text(output.get_string()))
    return {"json", *std::move(parsed)};
  const std::string_view format = is_markdown(output.get_string()) ? "markdown" : "plainText";
  return {format, std::move(output)};
}

} // namespace reeve
