#include "runtime/definition/field.hpp"

#include "runtime/base/number.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/source_text.hpp"
#include "runtime/definition/spellings.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace reeve::reading {
namespace {

/// Keeps the order of the rest, which `json::object::erase` does not.
template <class Predicate>
void erase_members_if(json::object& members, Predicate unwanted) {
  if (std::none_of(members.begin(), members.end(), unwanted))
    return;
  json::object kept;
  for (auto& entry : members)
    if (!unwanted(entry))
      kept.emplace(entry.key(), std::move(entry.value()));
  members = std::move(kept);
}

} // namespace

field review::root() {
  return {*this, &resolved_, ""};
}

void review::add_fault(std::string_view path, std::string message) {
  if (faults_.size() < max_diagnostics)
    faults_.push_back({std::string{path}, std::move(message), source_->line_of(path)});
}

void review::add_warning(std::string_view path, std::string message) {
  if (warnings_.size() < max_diagnostics)
    warnings_.push_back({std::string{path}, std::move(message), source_->line_of(path)});
}

void review::add_admin_only(std::string_view path, std::string message) {
  admin_only_.push_back({std::string{path}, std::move(message), source_->line_of(path)});
}

void review::add_reference(reference used) {
  const auto [known, is_new] =
      referenced_.try_emplace({used.what, used.name, used.tool}, references_.size());
  if (is_new)
    references_.push_back(std::move(used));
  else if (auto& first = references_[known->second]; used.by_step && !first.by_step)
    first = std::move(used);
}

void review::add_script(const std::string& path, script_ptr code) {
  scripts_.push_back({std::move(code), path, source_->line_of(path), first_line_of_code(path)});
}

int review::first_line_of_code(std::string_view path) const {
  const auto found = source_->code_lines.find(path);
  return found == source_->code_lines.end() ? 0 : found->second;
}

std::string review::add_credential(const std::string& name, std::string_view path,
                                   std::string text) {
  credentials_[name] = text;
  credential_paths_[name] = path;
  const auto kept = source_->kept.find(name);
  if (text == hidden_credential && kept != source_->kept.end())
    text = kept->second;
  return text;
}

void review::take_as_written(const std::string& path, json::value& value) {
  visit_spellings(*source_, path, value,
                  [this](const auto& place, json::value& scalar, const auto& spelling) {
                    read_as_text_.insert(place);
                    scalar = spelling;
                  });
}

void review::refuse_codes(const std::string& path, json::value& value) {
  const auto check = [this](const auto& place, const json::value& number, const auto& spelling) {
    if (looks_like_a_code(spelling))
      add_fault(place,
                fmt::format("YAML reads {0} as the number {1}; quote it, as \"{0}\", if it is "
                            "text, or else write {1}",
                            shorten(spelling, max_quoted), shorten(to_json(number), max_quoted)));
  };
  visit_spellings(*source_, path, value, check);
}

void review::sort_by_line() {
  for (auto* list : {&faults_, &warnings_})
    std::stable_sort(
        list->begin(), list->end(),
        [](const diagnostic& left, const diagnostic& right) { return left.line < right.line; });
}

void field::refuse(std::string message) const {
  review_->add_fault(path_, std::move(message));
}

void field::refuse_type(std::string_view expected) const {
  refuse(fmt::format("expected {}, but found {}", expected, describe_type(*value_)));
}

void field::warn(std::string message) const {
  review_->add_warning(path_, std::move(message));
}

void field::note_admin_only(std::string message) const {
  review_->add_admin_only(path_, std::move(message));
}

void field::refer_to(reference::kind what, std::string_view name, std::string_view tool) const {
  review_->add_reference({what, std::string{name}, path_, false, std::string{tool}});
}

void field::refer_to_secret_by_step(std::string_view name) const {
  review_->add_reference({reference::kind::secret, std::string{name}, path_, true});
}

std::string field::hide(const std::string& name, std::string_view text) const {
  auto usable = review_->add_credential(name, path_, std::string{text});
  *value_ = hidden_credential;
  return usable;
}

void field::take_as_written() const {
  if (value_ != nullptr)
    review_->take_as_written(path_, *value_);
}

void field::refuse_codes() const {
  if (value_ != nullptr)
    review_->refuse_codes(path_, *value_);
}

std::optional<std::string> field::text() const {
  if (value_ == nullptr)
    return std::nullopt;
  if (is_text(*value_))
    return std::string{value_->get_string()};
  refuse(fmt::format("expected text, but found {}; if it is meant as text, put it in quotes",
                     describe_type(*value_)));
  return std::nullopt;
}

std::optional<std::string> field::filled_text() const {
  auto given = text();
  if (!given || !trim(*given).empty())
    return given;
  refuse("this must not be empty");
  return std::nullopt;
}

std::optional<bool> field::flag() const {
  if (value_ == nullptr)
    return std::nullopt;
  if (value_->is_bool())
    return value_->get_bool();
  refuse_type("true or false, without quotes");
  return std::nullopt;
}

std::optional<std::uint32_t> field::count(std::uint32_t least, std::uint32_t most) const {
  if (value_ == nullptr)
    return std::nullopt;
  if (const auto number = to_integer(*value_); number && *number >= least && *number <= most)
    return static_cast<std::uint32_t>(*number);
  refuse(fmt::format("expected a whole number from {} to {}, but found {}", least, most,
                     shorten(to_json(*value_), max_quoted)));
  return std::nullopt;
}

std::optional<duration> field::span() const {
  if (value_ == nullptr)
    return std::nullopt;
  if (is_text(*value_))
    return accept(parse_duration(value_->get_string()));
  if (is_number(*value_))
    refuse(fmt::format("a duration needs a unit, such as `{0}s`, `{0}m` or `{0}h`",
                       shorten(to_json(*value_), max_quoted)));
  else
    refuse_type("a duration such as `90s`, `1h30m` or `7d`");
  return std::nullopt;
}

std::optional<duration> field::positive_span() const {
  const auto given = span();
  if (given != duration::zero())
    return given;
  refuse("this must be longer than zero");
  return std::nullopt;
}

std::optional<money> field::dollars() const {
  return value_ == nullptr ? std::nullopt : accept(money_from_json(*value_));
}

std::optional<std::size_t> field::choice(words names) const {
  if (value_ == nullptr)
    return std::nullopt;
  const auto given = to_display(*value_);
  for (std::size_t position = 0; position < names.size(); ++position) {
    if (equals_ignoring_case(given, names[position])) {
      *value_ = names[position];
      return position;
    }
  }
  refuse(fmt::format("unknown value {}; {}", quote(given), suggest(given, names)));
  return std::nullopt;
}

std::vector<field> field::elements() const {
  std::vector<field> found;
  if (value_ == nullptr)
    return found;
  if (!value_->is_array()) {
    refuse_type("a list");
    return found;
  }
  for (auto& element : value_->get_array()) {
    auto path = path_;
    append_index(path, found.size());
    found.push_back(at(std::move(path), &element));
  }
  return found;
}

std::vector<field> field::one_or_many() const {
  return value_ == nullptr || value_->is_array() ? elements() : std::vector{*this};
}

std::vector<std::pair<std::string_view, field>> field::members() const {
  std::vector<std::pair<std::string_view, field>> found;
  if (value_ == nullptr)
    return found;
  if (!value_->is_object()) {
    refuse_type("an object of names and values");
    return found;
  }
  erase_members_if(value_->get_object(), [](const auto& entry) { return entry.value().is_null(); });
  for (auto& entry : value_->get_object())
    found.emplace_back(entry.key(), child(entry.key(), &entry.value()));
  return found;
}

field field::child(std::string_view key, json::value* value) const {
  auto path = path_;
  append_key(path, key);
  return at(std::move(path), value);
}

field field::at(std::string path, json::value* value) const {
  return {*review_, value, std::move(path)};
}

json::value* object_reader::find(std::string_view key) const {
  return is_object() ? whole_.value().get_object().if_contains(key) : nullptr;
}

field object_reader::unless_null(std::string_view key) const {
  auto* value = find(key);
  return whole_.child(key, value != nullptr && value->is_null() ? nullptr : value);
}

field object_reader::get(std::string_view key) {
  known_.push_back(key);
  return unless_null(key);
}

field object_reader::get_even_null(std::string_view key) {
  known_.push_back(key);
  nullable_.push_back(key);
  return whole_.child(key, find(key));
}

field object_reader::get_unlisted(std::string_view key) {
  unlisted_.push_back(key);
  return unless_null(key);
}

field object_reader::require(std::string_view key) {
  auto found = get(key);
  if (!found && is_object())
    found.refuse(fmt::format("`{}` is required", key));
  return found;
}

field object_reader::get_or_fill(std::string_view key, json::value fallback) {
  auto found = get(key);
  if (!found)
    defaults_.emplace_back(key, std::move(fallback));
  return found;
}

void object_reader::drop(std::string_view key) {
  unlisted_.push_back(key);
  dropped_.push_back(key);
}

void object_reader::misplaced(std::string_view key, std::string_view advice) {
  if (find(key) == nullptr || contains(known_, key) || contains(unlisted_, key))
    return;
  if (const auto found = get_unlisted(key))
    found.refuse(fmt::format("`{}` {}", key, advice));
}

void object_reader::finish() {
  if (!is_object()) {
    if (whole_)
      whole_.refuse_type(fmt::format("an object with keys from: {}", join(known_)));
    return;
  }
  auto& members = whole_.value().get_object();
  // Even with a null value: in `{cron: 0 9 * * 1,5}`, YAML reads the 5 as such a key.
  for (const auto& entry : members)
    if (const std::string_view key = entry.key();
        !contains(known_, key) && !contains(unlisted_, key))
      whole_.child(key, nullptr)
          .refuse(fmt::format("unknown key {}; {}", quote(key), suggest(key, known_)));
  erase_members_if(members, [this](const auto& entry) {
    return contains(dropped_, entry.key()) ||
           (entry.value().is_null() && !contains(nullable_, entry.key()));
  });
  for (auto& [key, fallback] : defaults_)
    members.emplace(key, std::move(fallback));
}

} // namespace reeve::reading
