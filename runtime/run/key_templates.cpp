#include "runtime/run/key_templates.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/run/rendering.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace reeve {
namespace {

result<json::value> as_part_of_key(const filled_hole& hole) {
  const auto& value = *hole.value;
  const bool is_blank = is_text(value) && trim(value.get_string()).empty();
  if (value.is_null() || value.is_structured() || (is_blank && hole.last_filter != "default"))
    return fault{fmt::format("`{}` is {}, so it cannot be part of a key", hole.spelling,
                             is_blank ? "empty" : describe_type(value))};
  auto text = to_display(value);
  // This is what JavaScript makes of a misspelt name or of an object within text.
  static const RE2 slip{R"((\bundefined\b|\bNaN\b|\[object Object\]))"};
  if (std::string word; hole.spelling.starts_with("{{=") && RE2::PartialMatch(text, slip, &word))
    return fault{fmt::format("a script put `{}` into the key, so unrelated things could share it; "
                             "check the names that it reads",
                             word)};
  return json::value(text);
}

} // namespace

std::optional<fault> check_key(std::string_view text) {
  if (trim(text).empty())
    return fault{"the key is empty"};
  if (text.size() > limits::key_bytes)
    return fault{fmt::format("a key has at most {} bytes, and this one has {}; `sha256` makes a "
                             "short one of any text",
                             limits::key_bytes, text.size())};
  return std::nullopt;
}

result<rendered_key> render_key(const run_scope& data, const value_template& source) {
  const auto key = render_guarded(
      data, [&source](const scope& seen) { return source.render(seen, as_part_of_key); });
  if (!key)
    return key.error();
  rendered_key made{to_display(key->value), to_display(key->shown())};
  if (auto wrong = check_key(made.text))
    return *std::move(wrong);
  return made;
}

} // namespace reeve
