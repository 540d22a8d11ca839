#include "runtime/base/text.hpp"
#include "runtime/definition/source_text.hpp"
#include "runtime/definition/spellings.hpp"
#include "runtime/definition/yaml_scalar.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <deque>
#include <map>
#include <sstream>
#include <stdexcept>

namespace reeve::reading {
namespace {

/// Aliases share nodes, so a document's expanded size is known before anything is expanded.
struct node {
  enum class shape { scalar, list, map };

  shape form = shape::scalar;
  int line = 0;
  std::string tag;
  std::string text;
  std::vector<const node*> children; ///< In a map, keys and values alternate.
  std::size_t bytes = 1;             ///< When expanded.
  std::size_t height = 0;
  bool complete = true;
  int first_line = 0; ///< Of a scalar's text, if its lines are the document's.
  bool is_folded = false;
};

/// Stops yaml-cpp's parser, which has no other way out.
struct refusal : std::runtime_error {
  refusal(std::string_view message, int at) : std::runtime_error(std::string{message}), line(at) {}
  int line;
};

/// Builds the nodes of one document from the parser's events, within the limits.
class tree_builder final : public YAML::EventHandler {
public:
  explicit tree_builder(std::string_view source) : source_(source) {}

  [[nodiscard]] const node& root() const { return nodes_.front(); }
  [[nodiscard]] const YAML::Mark& start() const { return start_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] int last_line() const { return nodes_.empty() ? 1 : nodes_.back().line; }

  void OnDocumentStart(const YAML::Mark& mark) override { start_ = mark; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.line = mark.line + 1, .tag = "?", .text = "null"}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    add({.line = mark.line + 1,
         .tag = tag == "!" && starts_with_tag(mark) ? std::string{lone_tag} : tag,
         .text = text,
         .bytes = text.size() + 1,
         .first_line = first_line_of(mark, text),
         .is_folded = written_from(mark).starts_with('>')},
        anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end() || !found->second->complete)
      throw refusal{"an alias cannot be used inside the value that it stands for", mark.line + 1};
    admit(*found->second, mark.line + 1);
    attach(*found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(node::shape::list, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(node::shape::map, mark, tag, anchor);
  }
  void OnMapEnd() override { close(); }

private:
  /// yaml-cpp reports `! (a > 1)` just as it does `"(a > 1)"`, which would silently drop the
  /// negation.
  static constexpr std::string_view lone_tag = "! ";

  [[nodiscard]] std::string_view written_from(const YAML::Mark& mark) const {
    return source_.substr(std::min(static_cast<std::size_t>(mark.pos), source_.size()));
  }

  [[nodiscard]] int first_line_of(const YAML::Mark& mark, std::string_view text) const {
    const auto written = written_from(mark);
    const bool is_one_line = trim(text).find('\n') == std::string_view::npos;
    if (written.starts_with('|') || (written.starts_with('>') && is_one_line))
      return mark.line + 2;
    return is_one_line && !written.starts_with('&') ? mark.line + 1 : 0;
  }

  [[nodiscard]] bool starts_with_tag(const YAML::Mark& mark) const {
    static const RE2 tag{R"(^(&\S+\s+)?!)"};
    return RE2::PartialMatch(written_from(mark), tag);
  }

  void admit(const node& next, int line) {
    bytes_ += next.bytes;
    if (bytes_ > limits::definition_bytes)
      throw refusal{too_large_message, line};
    if (open_.size() + next.height > max_json_depth)
      throw refusal{fmt::format("values may be nested at most {} deep", max_json_depth), line};
  }

  void attach(const node& child) {
    if (open_.empty())
      return;
    auto& parent = *open_.back();
    parent.children.push_back(&child);
    parent.bytes += child.bytes;
    parent.height = std::max(parent.height, child.height + 1);
  }

  node& add(node fresh, YAML::anchor_t anchor) {
    admit(fresh, fresh.line);
    auto& added = nodes_.emplace_back(std::move(fresh));
    if (anchor != YAML::NullAnchor)
      anchors_[anchor] = &added;
    if (added.complete)
      attach(added);
    return added;
  }

  void open(node::shape form, const YAML::Mark& mark, const std::string& tag,
            YAML::anchor_t anchor) {
    open_.push_back(&add(
        {.form = form, .line = mark.line + 1, .tag = tag, .height = 1, .complete = false}, anchor));
  }

  void close() {
    auto& closed = *open_.back();
    open_.pop_back();
    closed.complete = true;
    attach(closed);
  }

  std::string_view source_;
  std::deque<node> nodes_;
  std::vector<node*> open_;
  std::map<YAML::anchor_t, const node*> anchors_;
  YAML::Mark start_;
  std::size_t bytes_ = 0;
};

/// Turns nodes into a document: aliases expanded, merges made and scalars typed.
class expander {
public:
  explicit expander(diagnostics& faults) : faults_(&faults) {}

  document expand(const node& root) && {
    made_.value = value_of(root);
    return std::move(made_);
  }

private:
  void refuse(std::string_view message, int line) {
    if (faults_->size() < max_diagnostics)
      faults_->push_back({path_, std::string{message}, line});
  }

  json::value value_of(const node& source) {
    note_line(made_, path_, source.line);
    if (source.form == node::shape::scalar)
      return scalar_of(source);
    if (const auto message = tag_fault(source.tag); !message.empty())
      refuse(message, source.line);
    if (source.form == node::shape::list)
      return list_of(source);
    json::object members;
    add_members(members, source);
    return members;
  }

  json::value scalar_of(const node& source) {
    if (source.is_folded && path_.ends_with("].code") &&
        (source.text.starts_with("//") || source.text.find(" //") != std::string::npos))
      refuse("`>` joins lines, so a // comment would swallow the code after it; write `code: |`",
             source.line);
    if (source.first_line > 0 && path_.ends_with("].code") &&
        made_.code_lines.size() < max_diagnostics)
      made_.code_lines.emplace(path_, source.first_line);
    auto typed = type_scalar(source.tag, source.text);
    if (!typed) {
      refuse(typed.error().message, source.line);
      return nullptr;
    }
    // A tag such as `!!int` says what is meant.
    if (source.tag == "?" && !note_spelling(made_, path_, source.text, *typed))
      refuse(too_many_spellings_message, source.line);
    return *std::move(typed);
  }

  json::array list_of(const node& source) {
    const auto outer = path_.size();
    json::array elements;
    for (const auto* child : source.children) {
      append_index(path_, elements.size());
      elements.push_back(value_of(*child));
      path_.resize(outer);
    }
    return elements;
  }

  /// What is already in `members` wins, so a map's own keys go in before those it merges.
  void add_members(json::object& members, const node& map) {
    std::map<std::string_view, int> seen;
    std::vector<const node*> merges;
    for (std::size_t at = 0; at + 1 < map.children.size(); at += 2) {
      const auto& key = *map.children[at];
      const auto& value = *map.children[at + 1];
      if (key.form != node::shape::scalar)
        refuse(key.form == node::shape::map ? unquoted_template_message : "a key must be text",
               key.line);
      else if (key.text == "<<" && key.tag != "!")
        merges.push_back(&value);
      else
        add_member(members, seen, key, value);
    }
    for (const auto* merged : merges)
      merge(members, *merged);
  }

  void add_member(json::object& members, std::map<std::string_view, int>& seen, const node& key,
                  const node& value) {
    const auto outer = path_.size();
    const auto name = to_valid_utf8(key.text);
    append_key(path_, name);
    if (const auto [first, is_new] = seen.emplace(key.text, key.line); !is_new) {
      refuse(duplicate_key_message(name, first->second), key.line);
    } else if (!members.contains(name)) {
      note_line(made_, path_, key.line);
      members.emplace(name, value_of(value));
    }
    path_.resize(outer);
  }

  void merge(json::object& members, const node& source) {
    if (source.form == node::shape::scalar)
      refuse("`<<` merges an object or a list of objects, such as `<<: *defaults`", source.line);
    else if (source.form == node::shape::map)
      add_members(members, source);
    else
      for (const auto* child : source.children)
        merge(members, *child);
  }

  diagnostics* faults_;
  document made_;
  std::string path_;
};

/// yaml-cpp lets an unclosed quote swallow the rest of the text, unless it meets an end marker.
std::string with_end_marker(std::string_view text) {
  return fmt::format("{}{}...\n", text, text.ends_with('\n') ? "" : "\n");
}

/// YAML allows a tab before a comment and on an empty line, but yaml-cpp does not.
std::string without_idle_tabs(std::string text) {
  static const RE2 idle{R"((?m)^\t[ \t]*(#|$))"};
  RE2::GlobalReplace(&text, idle, R"(\1)");
  return text;
}

/// The parser detects an unclosed bracket or quote only at the document's end, far from the
/// mistake.
int line_to_blame(const YAML::Exception& error, std::string_view text, const tree_builder& tree) {
  const auto last = std::count(text.begin(), text.end(), '\n') + (text.ends_with('\n') ? 0 : 1);
  const bool at_end = error.mark.line >= last || error.msg == YAML::ErrorMsg::DOC_IN_SCALAR;
  return at_end || error.mark.is_null() ? tree.last_line() : error.mark.line + 1;
}

class yaml_reader {
public:
  explicit yaml_reader(std::string_view text) : text_(text), input_(with_end_marker(text)) {}

  result<std::vector<document>, diagnostics> read() && {
    YAML::Parser parser{input_};
    while (read_next(parser)) {
    }
    if (!faults_.empty())
      return std::move(faults_);
    return std::move(documents_);
  }

private:
  bool read_next(YAML::Parser& parser) {
    tree_builder tree{text_};
    try {
      if (!parser.HandleNextDocument(tree))
        return false;
      keep(tree);
      return true;
    } catch (const refusal& error) {
      faults_.push_back({"", error.what(), error.line});
    } catch (const YAML::Exception& error) {
      const int line = line_to_blame(error, text_, tree);
      faults_.push_back({"", to_valid_utf8(explain_yaml_fault(error.msg, text_, line)), line});
    }
    return false;
  }

  void keep(const tree_builder& tree) {
    // At a stray comma yaml-cpp gives empty documents for ever.
    if (std::exchange(last_start_, tree.start().pos) == tree.start().pos)
      throw refusal{"a document cannot start with this character", tree.start().line + 1};
    // Counting 100 extra bytes for each document also limits the number of documents.
    bytes_ += tree.bytes() + 100;
    if (bytes_ > max_text_bytes)
      throw refusal{too_much_text_message, tree.start().line + 1};
    auto made = expander{faults_}.expand(tree.root());
    if (!made.value.is_null())
      documents_.push_back(std::move(made));
  }

  std::string_view text_;
  std::istringstream input_;
  std::vector<document> documents_;
  diagnostics faults_;
  int last_start_ = -1;
  std::size_t bytes_ = 0;
};

} // namespace

result<std::vector<document>, diagnostics> read_yaml(std::string_view text) {
  const auto tidy = without_idle_tabs(std::string{text});
  return yaml_reader{tidy}.read();
}

} // namespace reeve::reading
