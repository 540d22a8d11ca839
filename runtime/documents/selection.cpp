#include "runtime/documents/selection.hpp"

#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/documents/html_text.hpp"
#include "runtime/documents/selector.hpp"
#include "runtime/formats/wording.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

// NOLINTBEGIN(misc-no-recursion): as deep as the page, the selector or `select` nests.
namespace reeve::documents {
namespace {

constexpr std::size_t no_place = SIZE_MAX;

/// An element among all those of its page, which are in the order of their start tags.
struct placed_element {
  const element* source = nullptr;
  std::size_t parent = no_place;
  std::size_t previous = no_place; ///< Sibling.
  std::size_t end = 0;             ///< Just past its last descendant.
  /// Its position from 1: by whether only its own type counts, and then by whether from the end.
  std::array<std::array<std::int64_t, 2>, 2> positions{{{1, 1}, {1, 1}}};
};

bool has_word(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    const auto one = list.substr(0, list.find_first_of(" \t\r\n\f"));
    if (one == word)
      return true;
    list.remove_prefix(std::min(one.size() + 1, list.size()));
  }
  return false;
}

bool compare_attribute(std::string_view value, char comparison, std::string_view wanted) {
  if (comparison == 0 || comparison == '=')
    return comparison == 0 || value == wanted;
  if (comparison == '|')
    return value.starts_with(wanted) &&
           (value.size() == wanted.size() || value[wanted.size()] == '-');
  return !wanted.empty() && (comparison == '~'   ? has_word(value, wanted)
                             : comparison == '^' ? value.starts_with(wanted)
                             : comparison == '$' ? value.ends_with(wanted)
                                                 : value.find(wanted) != std::string_view::npos);
}

class page_index {
public:
  explicit page_index(const element& root) { place(root, no_place, no_place); }

  /// `scope` is `no_place` for the whole page.
  json::object select(const json::object& wanted, std::size_t scope) {
    json::object found;
    for (const auto& [name, rule] : wanted) {
      const auto* css = rule.is_object() ? member(rule, "css") : &rule;
      json::array values;
      for (const auto at :
           css != nullptr ? find(parsed(*css), scope) : std::vector{scope == no_place ? 0 : scope})
        values.push_back(value_at(at, rule));
      const auto* one = member(rule, "one");
      if (one == nullptr || !one->as_bool())
        found[name] = std::move(values);
      else if (values.size() <= 1)
        found[name] = values.empty() ? json::value() : std::move(values.front());
      else
        refuse("{} matches {} elements, but has `one: true`; make its selector narrower",
               reading::quote(name), values.size());
    }
    return found;
  }

private:
  std::size_t place(const element& source, std::size_t parent, std::size_t previous) {
    const auto own = all_.size();
    all_.push_back({&source, parent, previous});
    std::int64_t count = 0;
    std::map<std::string_view, std::int64_t> counts;
    auto last = no_place;
    for (const auto& inner : source.children) {
      if (inner.is_text())
        continue;
      last = place(inner, own, last);
      all_[last].positions[0][0] = ++count;
      all_[last].positions[1][0] = ++counts[inner.name];
    }
    for (; last != no_place; last = all_[last].previous) {
      auto& [among_all, among_type] = all_[last].positions;
      among_all[1] = count + 1 - among_all[0];
      among_type[1] = counts[all_[last].source->name] + 1 - among_type[0];
    }
    all_[own].end = all_.size();
    return own;
  }

  const selector& parsed(const json::value& css) {
    const auto [entry, is_new] = selectors_.try_emplace(&css);
    if (is_new) {
      auto read = parse_selector(css.as_string());
      if (!read)
        throw document_error{read.error().message};
      entry->second = *std::move(read);
    }
    return entry->second;
  }

  json::value value_at(std::size_t at, const json::value& rule) {
    if (const auto* inner = member(rule, "select"))
      return select(inner->as_object(), at);
    const auto& source = *all_[at].source;
    const auto attribute = text_member(rule, "attribute");
    const auto* value = attribute.empty() ? nullptr : source.find_attribute(to_lower(attribute));
    if (!attribute.empty() && value == nullptr)
      return nullptr;
    const auto text = value != nullptr ? *value : readable_text(source);
    check_result_size(bytes_ += text.size() + 2);
    return json::value(text);
  }

  /// With `is_relative`, each chain begins at `scope` or inside it.
  std::vector<std::size_t> find(const selector& chains, std::size_t scope,
                                bool is_relative = false) const {
    const bool is_whole = scope == no_place;
    auto end = is_whole ? all_.size() : all_[scope].end;
    const auto leads_to_sibling = [](const selector_chain& chain) {
      return chain.front().combinator == '+' || chain.front().combinator == '~';
    };
    if (!is_whole && all_[scope].parent != no_place &&
        std::ranges::any_of(chains, leads_to_sibling))
      end = all_[all_[scope].parent].end;
    std::vector<std::size_t> found;
    for (auto at = is_whole ? 0 : scope + 1; at < end && (!is_relative || found.empty()); ++at) {
      const bool is_inside = is_whole || at < all_[scope].end;
      if (std::ranges::any_of(chains, [&](const selector_chain& chain) {
            return (is_inside || leads_to_sibling(chain)) &&
                   ends_at(chain, at, is_whole ? 0 : scope, is_relative);
          }))
        found.push_back(at);
    }
    return found;
  }

  [[nodiscard]] bool ends_at(std::span<const selector_step> chain, std::size_t at,
                             std::size_t scope, bool is_relative) const {
    const auto& last = chain.back();
    if (!std::ranges::all_of(last.tests,
                             [&](const selector_test& test) { return passes(test, at, scope); }))
      return false;
    if (last.combinator == 0 && !is_relative)
      return true;
    const auto before = chain.first(chain.size() - 1);
    const bool is_sideways = last.combinator == '+' || last.combinator == '~';
    const auto link = is_sideways ? &placed_element::previous : &placed_element::parent;
    for (auto other = all_[at].*link; other != no_place; other = all_[other].*link) {
      if (before.empty() ? other == scope : ends_at(before, other, scope, is_relative))
        return true;
      if (last.combinator == '>' || last.combinator == '+')
        break;
    }
    return false;
  }

  [[nodiscard]] bool passes(const selector_test& test, std::size_t at, std::size_t scope) const {
    using enum selector_test::kind;
    const auto& source = *all_[at].source;
    switch (test.what) {
    case tag:
      return source.name == test.name;
    case attribute: {
      const auto* value = source.find_attribute(test.name);
      return value != nullptr &&
             (test.ignores_case
                  ? compare_attribute(to_lower(*value), test.comparison, to_lower(test.value))
                  : compare_attribute(*value, test.comparison, test.value));
    }
    case position: {
      const auto past =
          all_[at].positions.at(test.counts_own_type ? 1 : 0).at(test.counts_from_end ? 1 : 0) -
          test.offset;
      return test.every == 0 ? past == 0 : past % test.every == 0 && past / test.every >= 0;
    }
    case any_of:
    case none_of:
      return std::ranges::any_of(test.inner, [&](const selector_chain& chain) {
               return ends_at(chain, at, scope, false);
             }) == (test.what == any_of);
    case has:
      return !find(test.inner, at, true).empty();
    case contains:
      return readable_text(source).find(test.value) != std::string::npos;
    case empty:
      return source.children.empty();
    case root:
      return at == 0;
    case origin:
      return at == scope;
    }
    return false;
  }

  std::vector<placed_element> all_;
  std::map<const json::value*, selector> selectors_;
  std::size_t bytes_ = 0; ///< Of the texts so far.
};

} // namespace

json::object select_from(const element& root, const json::object& wanted) {
  return page_index{root}.select(wanted, no_place);
}

} // namespace reeve::documents
// NOLINTEND(misc-no-recursion)
