#include "runtime/definition/spellings.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/source_text.hpp"

namespace reeve::reading {
namespace {

/// Bounds the table, in which many short numbers could each have a long path.
constexpr std::size_t max_path_bytes = 8 * limits::megabyte;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void walk(const document& source, std::string& path, json::value& value,
          const spelling_visitor& visit) {
  const auto outer = path.size();
  if (auto* elements = value.if_array()) {
    for (std::size_t index = 0; index < elements->size(); ++index) {
      append_index(path, index);
      walk(source, path, (*elements)[index], visit);
      path.resize(outer);
    }
  } else if (auto* members = value.if_object()) {
    for (auto& entry : *members) {
      append_key(path, entry.key());
      walk(source, path, entry.value(), visit);
      path.resize(outer);
    }
  } else if (is_number(value) || value.is_bool()) {
    if (const auto found = source.spellings.find(path); found != source.spellings.end())
      visit(path, value, found->second);
  }
}

} // namespace

bool note_spelling(document& target, const std::string& path, std::string_view text,
                   const json::value& value) {
  if (!is_number(value) && !value.is_bool())
    return true;
  // Reeve keeps every digit, but a client that reads the definition may not.
  if (!is_spelt_number(value) && to_json(value) == text)
    return true;
  if (target.spellings.size() * path.size() > max_path_bytes)
    return false;
  target.spellings.emplace(path, text);
  return true;
}

void visit_spellings(const document& source, std::string path, json::value& value,
                     const spelling_visitor& visit) {
  if (!source.spellings.empty())
    walk(source, path, value, visit);
}

void quote_scalars(document& source, const std::set<std::string>& paths) {
  visit_spellings(source, "", source.value,
                  [&paths](const auto& path, json::value& scalar, const auto& spelling) {
                    if (paths.contains(path))
                      scalar = spelling;
                  });
}

bool looks_like_a_code(std::string_view spelling) {
  spelling.remove_prefix(spelling.starts_with('-') ? 1 : 0);
  return spelling.starts_with('+') ||
         (spelling.size() > 1 && spelling[0] == '0' && is_ascii_digit(spelling[1]));
}

} // namespace reeve::reading
