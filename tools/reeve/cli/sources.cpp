#include "tools/reeve/cli/sources.hpp"

#include "actors/scripts/evaluator.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/connector.hpp"
#include "runtime/definition/model.hpp"
#include "runtime/definition/scripts.hpp"
#include "runtime/definition/secret.hpp"
#include "runtime/definition/spellings.hpp"
#include "runtime/definition/subscription.hpp"
#include "runtime/definition/variable.hpp"
#include "runtime/steps/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace reeve::cli {
namespace {

namespace fs = std::filesystem;

/// Each kind may depend on those before it. Subscriptions come before automations, so that they
/// hear of the first run.
constexpr std::array<std::string_view, 6> kinds{"secret",    "variable",     "model",
                                                "connector", "subscription", "automation"};

auto rank_of(std::string_view kind) {
  return std::find(kinds.begin(), kinds.end(), kind);
}

attempt<std::vector<fs::path>> files_in(const fs::path& place) {
  std::error_code error;
  if (place == "-" || !fs::is_directory(place, error))
    return std::vector<fs::path>{place};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry{place, error}, end; !error && entry != end;
       entry.increment(error)) {
    const auto extension = to_lower(entry->path().extension().string());
    if (entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
    else if ((extension == ".yaml" || extension == ".yml" || extension == ".json") &&
             !entry->is_directory(error))
      files.push_back(entry->path());
  }
  if (error)
    return failure{exit_code::usage,
                   fmt::format("cannot read all of {}: {}", place.string(), error.message())};
  std::sort(files.begin(), files.end());
  return files;
}

template <class Definition>
diagnostics adopt(source& into, result<checked<Definition>, diagnostics> read) {
  if (!read)
    return read.error();
  into.name = read->definition.name;
  into.warnings = std::move(read->warnings);
  // The server is sent JSON, in which `02134` would already be 2134.
  reading::quote_scalars(into.content, read->read_as_text);
  return {};
}

/// These are the user's own files, and nothing is run, so this needs no worker.
diagnostics check_syntax(const std::vector<written_script>& written) {
  static scripts::evaluator engine;
  return syntax_faults(written, *engine.evaluate(job_to_check(written), "unused"));
}

diagnostics check_automation(source& item) {
  auto read = read_automation(item.content, {});
  if (read && !read->scripts.empty())
    if (auto faults = check_syntax(read->scripts); !faults.empty())
      return faults;
  // The server is sent JSON, whose lines are not the file's.
  if (const auto& lines = item.content.code_lines; read && !lines.empty())
    item.content.value.as_object()["x-code-lines"] = json::object(lines.begin(), lines.end());
  return adopt(item, std::move(read));
}

/// Fills in the rest of `item`, or gives its faults.
diagnostics check(source& item) {
  const auto& kind = field(item.content.value, "kind");
  item.kind = kind.is_null() ? "automation" : to_display(kind);
  if (item.kind == "automation")
    return check_automation(item);
  if (item.kind == "variable")
    return adopt(item, read_variable(item.content, {}));
  if (item.kind == "model")
    return adopt(item, read_model(item.content, {}));
  if (item.kind == "connector")
    return adopt(item, read_connector(item.content, {}));
  if (item.kind == "subscription")
    return adopt(item, read_subscription(item.content, {}));
  if (item.kind == "secret")
    return adopt(item, read_secret(item.content, {}));
  const auto guess = closest_word(item.kind, kinds);
  return {
      {"kind",
       fmt::format("unknown kind \"{}\"; {}", shorten(item.kind, 40),
                   guess ? fmt::format("did you mean \"{}\"?", *guess)
                         : "use automation, model, connector, subscription, secret or variable"),
       item.content.line_of("kind")}};
}

class loader {
public:
  std::optional<failure> add_file(const fs::path& file) {
    std::error_code ignored;
    const auto identity = fs::weakly_canonical(file, ignored);
    if (!seen_.insert(identity.empty() ? file : identity).second)
      return std::nullopt;
    const auto text = read_input(file);
    if (!text)
      return text.error();
    const auto label = file == "-" ? "<stdin>" : to_valid_utf8(file.string());
    auto documents = read_documents(*text);
    if (!documents) {
      add_faults(label, documents.error());
      return std::nullopt;
    }
    for (auto& content : *documents)
      add_document({.file = label, .content = std::move(content)});
    return std::nullopt;
  }

  source_set finish() {
    std::stable_sort(set_.sources.begin(), set_.sources.end(),
                     [](const source& left, const source& right) {
                       return rank_of(left.kind) < rank_of(right.kind);
                     });
    return std::move(set_);
  }

private:
  void add_faults(const std::string& file, const diagnostics& faults) {
    for (const auto& found : faults)
      set_.faults.push_back({file, found});
  }

  void add_document(source item) {
    if (const auto faults = check(item); !faults.empty()) {
      add_faults(item.file, faults);
      return;
    }
    const int line = item.content.line_of("name");
    const auto label = fmt::format("{} {}", item.kind, item.name);
    const auto [first, fresh] = places_.emplace(label, fmt::format("{}:{}", item.file, line));
    if (fresh)
      set_.sources.push_back(std::move(item));
    else
      set_.faults.push_back(
          {item.file,
           {"name", fmt::format("{} is also defined at {}", label, first->second), line}});
  }

  source_set set_;
  std::set<fs::path> seen_;
  std::map<std::string, std::string> places_; ///< Where each kind and name was first defined.
};

} // namespace

attempt<source_set> load_sources(const std::vector<std::string>& places) {
  if (places.empty())
    return failure{exit_code::usage, "name a file or folder with -f, or - for standard input"};
  loader documents;
  for (const auto& place : places) {
    const auto files = files_in(place);
    if (!files)
      return files.error();
    for (const auto& file : *files)
      if (auto problem = documents.add_file(file))
        return std::move(*problem);
  }
  auto set = documents.finish();
  if (set.sources.empty() && set.faults.empty())
    return failure{exit_code::usage,
                   "found no definitions; in a folder they are the .yaml, .yml and .json files"};
  return set;
}

attempt<json::value> read_settings_file(const std::string& file) {
  if (file.empty())
    return json::object{};
  const auto text = read_input(file);
  if (!text)
    return text.error();
  auto documents = read_documents(*text);
  if (!documents)
    return failure{exit_code::usage, describe_diagnostic(file, documents.error().front())};
  if (documents->size() != 1 || !documents->front().value.is_object())
    return failure{exit_code::usage,
                   file + " must hold one document of settings, such as `guardrails: [...]`"};
  return std::move(documents->front().value);
}

std::string describe_diagnostic(std::string_view file, const diagnostic& found) {
  return one_line(fmt::format("{}{}: {}{}{}", file,
                              found.line > 0 ? fmt::format(":{}", found.line) : "", found.path,
                              found.path.empty() ? "" : ": ", found.message));
}

} // namespace reeve::cli
