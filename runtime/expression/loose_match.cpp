#include "runtime/expression/loose_match.hpp"

#include "runtime/base/work.hpp"
#include "runtime/expression/folding.hpp"
#include "runtime/expression/loose_test.hpp"
#include "runtime/expression/path_steps.hpp"

#include <map>
#include <set>

namespace reeve {
namespace {

using node = filter::node;
using value_list = std::vector<const json::value*>;
using value_test = truth (*)(const node&, const json::value&);

constexpr std::size_t most_combinations = 10'000;

bool is_star(const path::segment& segment) {
  return std::holds_alternative<every_element>(segment);
}

/// As `find_below`, but a key may be in any letter case, and one value may stand where a list is
/// expected, or a list where one value is.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void find_loosely(const json::value& value, segment_span ahead, value_list& found) {
  if (ahead.empty())
    return found.push_back(&value);
  const auto rest = ahead.subspan(1);
  const bool star = is_star(ahead.front());
  const auto* name = std::get_if<std::string>(&ahead.front());
  if (const auto* list = value.if_array()) {
    if (const auto* child = child_of(value, ahead.front()))
      find_loosely(*child, rest, found);
    else if (star || name != nullptr)
      for (const auto& element : *list)
        find_loosely(element, star ? rest : ahead, found);
    return;
  }
  if (!value.is_null() && (star || ahead.front() == path::segment{std::int64_t{0}}))
    find_loosely(value, rest, found);
  if (const auto* members = value.if_object())
    for (const auto& entry : *members)
      if (star || (name != nullptr && same_when_folded(entry.key(), *name)))
        find_loosely(entry.value(), rest, found);
}

value_list find_loosely(const json::value* top, segment_span ahead) {
  value_list found;
  if (top != nullptr)
    find_loosely(*top, ahead, found);
  return found;
}

/// Up to the last `[*]`, or all of the path if it has none.
path stem_of(const path& whole) {
  const auto& segments = whole.segments;
  const auto star = std::find_if(segments.rbegin(), segments.rend(), is_star);
  return star == segments.rend() ? whole : path{{segments.begin(), star.base()}};
}

/// The tests of one value, or of the elements of one list, which a reading must change together.
/// Of all its readings it keeps those that differ in what the tests say.
class subject {
public:
  explicit subject(path stem) : stem_(std::move(stem)) {}

  /// Gives the test's position in each reading.
  std::size_t add_test(const node& test, bool is_required) {
    tests_.push_back(&test);
    if (is_required)
      required_.insert(&test);
    return tests_.size() - 1;
  }

  void read(const scope& data) {
    const auto [top, consumed] = data.anchor_of(stem_);
    const auto below = [from = std::min(consumed, stem_.segments.size())](const path& wanted) {
      return segment_span{wanted.segments}.subspan(from);
    };
    const bool is_missing = has_gap(stem_, data);
    add_reading([&](const node& test) {
      const tested_values values{test, data};
      return values.are_lengths() ? verdict{any_passes(test, values.all, passes).result}
                                  : check(test, values.all, passes_loosely, is_missing);
    });
    add_reading([&, top = top](const node& test) {
      if (const tested_values counted{test, data}; counted.are_lengths())
        return verdict{any_passes(test, counted.all, passes).result};
      const auto values = find_loosely(top, below(test.subject));
      return check(test, values, passes_folded, is_missing && values.empty());
    });
    for (const auto* value : find_loosely(top, below(stem_)))
      read_alone(*value, *value);
  }

  [[nodiscard]] const verdict& says(std::size_t test) const { return readings_[current_][test]; }
  /// Moves to the next reading, or back to the first and gives false.
  bool advance() {
    current_ = (current_ + 1) % readings_.size();
    return current_ != 0;
  }

private:
  [[nodiscard]] verdict check(const node& test, value_list values, value_test passes_one,
                              bool is_missing) const {
    if (!test.is_ordering())
      return any_passes(test, values, passes_one);
    const bool is_required = required_.contains(&test);
    if (!is_required)
      std::erase_if(values, [](const json::value* value) { return value->is_null(); });
    const auto found = any_passes(test, values, passes_one);
    return found.result == truth::no && is_missing && is_required ? verdict{truth::unknown, &test}
                                                                  : found;
  }

  /// Reads `value` as if it were all that the stem reaches. `whole` is it, or what it is part of.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as lists nest.
  void read_alone(const json::value& value, const json::value& whole) {
    read_one(value, whole);
    if (const auto* list = value.if_array())
      for (const auto& element : *list)
        read_alone(element, whole);
    if (const auto addresses =
            is_text(value) ? addresses_in(value.get_string()) : std::vector<std::string>{};
        addresses.size() > 1)
      for (const auto& address : addresses)
        read_one(json::value(address), whole);
  }

  void read_one(const json::value& value, const json::value& whole) {
    for (const bool folded : {false, true})
      add_reading([&](const node& test) {
        const auto rest = segment_span{test.subject.segments}.subspan(stem_.segments.size());
        const value_test passes_one = folded ? passes_folded : passes_loosely;
        // A list that has the literal still has it when its other elements are looked at.
        if (rest.empty() && test.kind == node::operation::contains && is_in_whole(test, whole))
          return verdict{truth::yes};
        auto values = folded ? find_loosely(&value, rest) : find_below(value, rest);
        const bool is_missing = values.empty();
        auto found = check(test, std::move(values), passes_one, is_missing);
        // An address is a temporary value, so the verdict must not keep a pointer to it.
        if (found.value == &value)
          found.value = &whole;
        return found;
      });
  }

  bool is_in_whole(const node& test, const json::value& whole) {
    if (!whole.is_array())
      return false;
    const auto [known, is_new] = in_whole_.try_emplace({&test, &whole});
    if (is_new)
      known->second = passes_loosely(test, whole) == truth::yes;
    return known->second;
  }

  template <class Check>
  void add_reading(const Check& check_one) {
    std::vector<verdict> reading;
    reading.reserve(tests_.size());
    for (const auto* test : tests_)
      reading.push_back(check_one(*test));
    spend_work(readings_.size() * tests_.size());
    const auto says_the_same = [&reading](const auto& other) {
      return std::ranges::equal(reading, other, {}, &verdict::result, &verdict::result);
    };
    if (readings_.size() <= most_combinations && std::ranges::none_of(readings_, says_the_same))
      readings_.push_back(std::move(reading));
  }

  path stem_;
  std::vector<const node*> tests_;
  std::set<const node*> required_;
  std::vector<std::vector<verdict>> readings_;
  std::size_t current_ = 0;
  std::map<std::pair<const node*, const json::value*>, bool> in_whole_;
};

} // namespace

verdict match_loosely(const filter& tests, const scope& data, const path_demand& is_required) {
  const auto* root = node::root_of(tests);
  if (root == nullptr)
    return {truth::yes};
  std::map<std::string, subject> subjects;
  std::map<const node*, std::pair<const subject*, std::size_t>> places;
  for_each_test(root, [&](const node& test) {
    const auto stem = stem_of(test.subject);
    auto& about = subjects.try_emplace(stem.to_string(), stem).first->second;
    places[&test] = {&about, about.add_test(test, test.is_ordering() && is_required(test.subject))};
  });
  for (auto& [name, about] : subjects)
    about.read(data);
  for (std::size_t tried = 0; tried < most_combinations; ++tried) {
    const auto found = evaluate(*root, [&places](const node& test) {
      constexpr std::uint64_t work_for_test = 50;
      spend_work(work_for_test);
      const auto [about, position] = places.at(&test);
      return about->says(position);
    });
    if (found.result != truth::no || std::none_of(subjects.begin(), subjects.end(),
                                                  [](auto& one) { return one.second.advance(); }))
      return found;
  }
  return {truth::unknown};
}

} // namespace reeve
