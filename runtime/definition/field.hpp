#pragma once

// Reads a definition key by key. Nothing here stops at a fault: the fault is recorded and the
// reader gets a placeholder value, so that one pass finds all faults. The same pass turns a copy of
// the document into its resolved form.

#include "runtime/base/money.hpp"
#include "runtime/base/time.hpp"
#include "runtime/definition/document.hpp"

#include "runtime/formats/wording.hpp"
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace reeve::reading {

class field;

/// Collects the diagnostics, references and credentials of one document while it is read.
class review {
public:
  explicit review(const document& source) : source_(&source), resolved_(source.value) {}

  field root();
  [[nodiscard]] bool is_stored() const { return source_->is_stored; }
  void add_fault(std::string_view path, std::string message);
  void add_warning(std::string_view path, std::string message);
  void add_admin_only(std::string_view path, std::string message);
  /// Keeps one use of each name and tool: the first by a step, or else the first.
  void add_reference(reference used);
  [[nodiscard]] const json::value& variables() const { return source_->variables; }
  void note_variable_in_url() { has_variable_in_url_ = true; }
  void add_script(const std::string& path, script_ptr code);
  [[nodiscard]] int first_line_of_code(std::string_view path) const;
  /// Gives `text`, or what was kept under `name` if `text` is `hidden_credential`.
  std::string add_credential(const std::string& name, std::string_view path, std::string text);
  /// See `field`, whose `value` stands at `path`.
  void take_as_written(const std::string& path, json::value& value);
  void refuse_codes(const std::string& path, json::value& value);

  template <class Definition>
  result<checked<Definition>, diagnostics> conclude(Definition definition) && {
    sort_by_line();
    if (!faults_.empty())
      return std::move(faults_);
    return checked<Definition>{std::move(definition),   std::move(resolved_),
                               std::move(warnings_),    std::move(references_),
                               std::move(credentials_), std::move(credential_paths_),
                               std::move(admin_only_),  std::move(read_as_text_),
                               std::move(scripts_),     has_variable_in_url_};
  }

private:
  void sort_by_line();

  const document* source_;
  json::value resolved_;
  diagnostics faults_;
  diagnostics warnings_;
  std::vector<reference> references_;
  /// Positions in `references_`.
  std::map<std::tuple<reference::kind, std::string, std::string>, std::size_t> referenced_;
  credential_texts credentials_;
  std::map<std::string, std::string> credential_paths_;
  diagnostics admin_only_;
  std::set<std::string> read_as_text_;
  std::vector<written_script> scripts_;
  bool has_variable_in_url_ = false;
};

/// One place in the document, which may be absent. A typed reader gives nothing if it is absent,
/// or if it is wrong, which the reader reports.
class field {
public:
  field(review& owner, json::value* value, std::string path)
      : review_(&owner), value_(value), path_(std::move(path)) {}

  explicit operator bool() const { return value_ != nullptr; }
  /// The field must be present.
  [[nodiscard]] json::value& value() const { return *value_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  /// See `document::is_stored`.
  [[nodiscard]] bool is_stored() const { return review_->is_stored(); }

  void refuse(std::string message) const;
  void refuse_type(std::string_view expected) const;
  void warn(std::string message) const;
  void note_admin_only(std::string message) const;
  void refer_to(reference::kind what, std::string_view name, std::string_view tool = {}) const;
  void refer_to_secret_by_step(std::string_view name) const;
  [[nodiscard]] const json::value& variables() const { return review_->variables(); }
  void note_variable_in_url() const { review_->note_variable_in_url(); }
  void note_script(script_ptr code) const { review_->add_script(path_, std::move(code)); }
  /// As in `document::code_lines`, or zero.
  [[nodiscard]] int first_line_of_code() const { return review_->first_line_of_code(path_); }
  /// Takes this field's `text` out of the resolved form, as the inline credential `name`.
  /// Gives the text to use, which for `hidden_credential` is the kept one if there is one.
  std::string hide(const std::string& name, std::string_view text) const;
  /// For what is sent as text. Each number or flag in it that would lose its spelling, such as
  /// `02134` or `3.10`, becomes that text, in the resolved form too.
  void take_as_written() const;
  /// For what is sent as JSON. Refuses each number in it that has a leading zero or `+`.
  void refuse_codes() const;

  /// The value of `parsed`, or else nothing, with its fault reported here.
  template <class T>
  std::optional<T> accept(result<T> parsed) const {
    if (parsed)
      return *std::move(parsed);
    refuse(parsed.error().message);
    return std::nullopt;
  }

  std::optional<std::string> text() const;
  /// Text that is not blank.
  std::optional<std::string> filled_text() const;
  std::optional<bool> flag() const;
  std::optional<std::uint32_t> count(std::uint32_t least, std::uint32_t most) const;
  std::optional<duration> span() const;
  std::optional<duration> positive_span() const;
  std::optional<money> dollars() const;
  /// The position among `names`, in any letter case; the resolved form gets the listed spelling.
  std::optional<std::size_t> choice(words names) const;
  /// For an enum whose values are in the order of `names`.
  template <class Enum>
  Enum choice_or(words names, Enum otherwise) const {
    const auto chosen = choice(names);
    return chosen ? static_cast<Enum>(*chosen) : otherwise;
  }

  [[nodiscard]] std::vector<field> elements() const;
  /// The elements of a list, or else the field itself.
  [[nodiscard]] std::vector<field> one_or_many() const;
  /// The members of an object whose keys the user chooses. Null members are dropped.
  [[nodiscard]] std::vector<std::pair<std::string_view, field>> members() const;
  /// `value` is inside this field, or null.
  [[nodiscard]] field child(std::string_view key, json::value* value) const;
  [[nodiscard]] field at(std::string path, json::value* value) const;

private:
  review* review_;
  json::value* value_;
  std::string path_;
};

/// An object with fixed keys. Asking for a key makes it known, and `finish` refuses the others.
/// Keys must outlive the reader. An absent object reads as an empty one.
class object_reader {
public:
  explicit object_reader(field whole) : whole_(std::move(whole)) {}

  [[nodiscard]] const field& whole() const { return whole_; }
  [[nodiscard]] bool is_object() const { return whole_ && whole_.value().is_object(); }

  /// Null counts as absent.
  field get(std::string_view key);
  field get_even_null(std::string_view key);
  field require(std::string_view key);
  /// Like `get`; if the key is absent, the resolved form gets `fallback`.
  field get_or_fill(std::string_view key, json::value fallback);

  /// Accepts the key and leaves it out of the resolved form.
  void drop(std::string_view key);
  /// Refuses a key that belongs somewhere else, with `advice` on where.
  void misplaced(std::string_view key, std::string_view advice);
  /// Like `get`, but the key is never offered as a suggestion.
  field get_unlisted(std::string_view key);

  /// Reports unknown keys and writes the resolved form. The object's fields are invalid after it.
  void finish();

private:
  [[nodiscard]] json::value* find(std::string_view key) const;
  [[nodiscard]] field unless_null(std::string_view key) const;

  field whole_;
  std::vector<std::string_view> known_;
  std::vector<std::string_view> unlisted_;
  std::vector<std::string_view> nullable_;
  std::vector<std::string_view> dropped_;
  std::vector<std::pair<std::string_view, json::value>> defaults_;
};

} // namespace reeve::reading
