#include "runtime/definition/scripts.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/paths.hpp"
#include "runtime/expression/script_scan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve {
namespace reading {
namespace {

void add_read(std::vector<path>& reads, path wanted) {
  if (std::ranges::count(reads, wanted.segments, &path::segments) == 0)
    reads.push_back(std::move(wanted));
}

/// A step is read field by field, since each is a value of its own.
void add_fields_of_step(std::vector<path>& reads, std::string_view id, std::string_view text,
                        const visibility& sees) {
  for (const auto name : step_fields) {
    // These two may be large, and are seldom meant.
    if ((name == "items" || name == "left_out") && text.find(name) == std::string_view::npos)
      continue;
    if (path wanted{{"steps", std::string{id}, std::string{name}}};
        path_fault(wanted, sees).empty())
      add_read(reads, std::move(wanted));
  }
}

std::string with_advice_on_hyphen(std::string message, const path& wanted, const visibility& sees) {
  const auto start = fmt::format("{}-", wanted.name_at(1));
  const auto next = sees.steps->lower_bound(start);
  if (wanted.name_at(0) != "steps" || next == sees.steps->end() || !next->first.starts_with(start))
    return message;
  return fmt::format("JavaScript takes a `-` for a minus, so write `steps[\"{}\"]`", next->first);
}

/// Whether the path is just `steps.ID`, and some fields of that step can be read here.
bool names_whole_step(const path& wanted, const visibility& sees) {
  if (wanted.name_at(0) != "steps" || wanted.segments.size() != 2)
    return false;
  const auto found = sees.steps->find(wanted.name_at(1));
  return (found != sees.steps->end() && found->second == step_standing::around) ||
         path_fault(wanted, sees).empty();
}

std::vector<path> reads_of(const field& source, const script_outline& outline,
                           std::string_view text, const visibility& sees) {
  std::vector<path> reads;
  for (const auto& [wanted, has_fallback, is_data] : outline.mentions) {
    const auto root = wanted.name_at(0);
    const bool may_be_own = std::ranges::count(outline.alone, root) > 0;
    if (root == "steps" && wanted.segments.size() == 1) {
      for (const auto& [id, standing] : *sees.steps)
        add_fields_of_step(reads, id, text, sees);
    } else if (names_whole_step(wanted, sees)) {
      add_fields_of_step(reads, wanted.name_at(1), text, sees);
    } else if (auto why = path_fault(wanted, sees); !why.empty()) {
      if (!may_be_own)
        source.refuse(root == "secrets" ? "JavaScript cannot read a secret"
                                        : with_advice_on_hyphen(std::move(why), wanted, sees));
    } else {
      if (!may_be_own && !has_fallback)
        refer_to_variable(source, wanted);
      if (wanted.name_at(1) == "headers" && root == "trigger" &&
          wanted.name_at(2) != to_lower(wanted.name_at(2)))
        source.refuse(fmt::format("a header's name is in lower case here, so write `{}`",
                                  to_lower(wanted.name_at(2))));
      auto read = wanted;
      if (is_data && root == "steps" && read.segments.size() == 3 && read.name_at(2) == "output")
        read.segments.emplace_back(every_element{});
      add_read(reads, std::move(read));
    }
  }
  return reads;
}

/// JavaScript would take `time | unix` for a bitwise or, and give 0.
void refuse_filters(const field& source, const script_outline& outline) {
  constexpr std::array<std::string_view, 15> filters{
      "default", "json",   "length", "join",     "map",  "sum",  "truncate",  "path",
      "raw",     "number", "add",    "start_of", "date", "unix", "parse_time"};
  for (const auto& name : outline.piped_into)
    if (std::ranges::count(filters, name) > 0)
      source.refuse(
          fmt::format("`| {}` is a template's filter, and JavaScript has none; use a function, or "
                      "a template without the `=`",
                      name));
}

} // namespace

path read_script(const field& source, script::form written_as, std::string_view text,
                 const visibility& sees) {
  constexpr std::size_t name_bytes = 8;
  if (sees.scripts == nullptr) {
    source.refuse("JavaScript can be used only in steps and in `output`; here, write a path such "
                  "as {{ stimulus.id }}");
    return {{std::string{script_root}}};
  }
  const auto digest = sha256(static_cast<char>(written_as) + std::string{text});
  const auto code = std::make_shared<script>(script{written_as, std::string{text}, digest});
  source.note_script(code);
  auto& group = *sees.scripts;
  std::vector roots(path_roots.begin(), path_roots.end());
  if (sees.in_poll)
    roots.push_back(poll_root);
  const auto outline = outline_of(text, roots);
  if (written_as == script::form::expression)
    refuse_filters(source, outline);
  // Each of two equal expressions has its own result, as `uuid()` must.
  const auto twins = std::ranges::count_if(
      group.uses, [&](const script_use& use) { return use.code->digest == digest; });
  group.uses.push_back({fmt::format("{}.{}", to_hex(digest.substr(0, name_bytes)), twins), code,
                        reads_of(source, outline, text, sees), outline.may_read_clock,
                        source.first_line_of_code()});
  return group.path_of(group.uses.back());
}

expression_taker taker_of_expressions(const field& source, const visibility& sees) {
  return [&source, &sees](std::string_view text) {
    return read_script(source, script::form::expression, text, sees);
  };
}

} // namespace reading

namespace {

std::string advice_on_braces(std::string_view code) {
  return code.find("{{") == std::string_view::npos
             ? ""
             : "; `code` takes no {{ }}, so name a value itself, as in `stimulus.total`";
}

} // namespace

script_job job_to_check(const std::vector<written_script>& scripts) {
  script_job job{.needed = scripts.size(), .only_compiles = true};
  for (const auto& written : scripts)
    job.tasks.push_back({.code = written.code, .may_fail = true});
  return job;
}

diagnostics syntax_faults(const std::vector<written_script>& scripts,
                          const std::vector<script_result>& results) {
  constexpr std::size_t longest_quote = 100;
  diagnostics faults;
  for (std::size_t index = 0; index < std::min(scripts.size(), results.size()); ++index) {
    const auto& [code, path, line, first_line] = scripts[index];
    const auto& result = results[index];
    if (result.ended == script_result::ending::value)
      continue;
    const bool has_line = first_line > 0 && result.line > 0;
    if (code->written_as == script::form::expression)
      faults.push_back({path,
                        fmt::format("in `{{{{= {} }}}}`: {}",
                                    shorten(trim(code->source), longest_quote), result.message),
                        line});
    else if (has_line || result.line == 0)
      faults.push_back({path, result.message + advice_on_braces(code->source),
                        has_line ? first_line + static_cast<int>(result.line) - 1 : line});
    else
      faults.push_back({path,
                        fmt::format("in line {} of this code: {}{}", result.line, result.message,
                                    advice_on_braces(code->source)),
                        line});
  }
  return faults;
}

} // namespace reeve
