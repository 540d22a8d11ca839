#include "runtime/expression/template.hpp"

#include "runtime/base/file_value.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/expression/masking_scope.hpp"
#include "runtime/expression/template_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace reeve {

/// A list or object with templates inside keeps them in `children`; one without is a `constant`.
struct value_template::node {
  json::kind shape = json::kind::null;
  std::optional<json::value> constant;
  text_template::parts text;
  /// This node's name in the object that holds it.
  std::string key;
  std::vector<node> children;
};

namespace {

using parts = text_template::parts;
using slot = parts::slot;
using node = value_template::node;

fault too_large() {
  return {fmt::format("the template gives more than the limit of {} MB",
                      limits::body_bytes / limits::megabyte)};
}

/// Keeps a rendered value within the limits that hold for JSON from outside. Otherwise a chain of
/// steps could double a value, or nest it, without end.
class allowance {
public:
  /// Counts `value` as standing `depth` levels down. Its JSON is no shorter than what is counted.
  std::optional<fault> spend(const json::value& value, std::size_t depth) {
    count(value, depth);
    if (too_deep_)
      return fault{fmt::format("the template gives JSON whose nesting is deeper than the limit "
                               "of {} levels",
                               max_json_depth)};
    return bytes_ > limits::body_bytes ? std::optional{too_large()} : std::nullopt;
  }

private:
  void count(const json::value& value, std::size_t depth) {
    bytes_ += depth > 0 ? 2 : 0;
    if (value.is_string()) {
      bytes_ += value.get_string().size() - (is_text(value) ? 0 : 2);
    } else if (value.is_structured() && depth >= max_json_depth) {
      too_deep_ = true;
    } else if (value.is_array()) {
      for (const auto& element : value.get_array())
        count(element, depth + 1);
    } else if (value.is_object()) {
      for (const auto& field : value.get_object()) {
        bytes_ += field.key().size() + 3;
        count(field.value(), depth + 1);
      }
    }
  }

  std::size_t bytes_ = 0;
  bool too_deep_ = false;
};

/// `rewrite` may be empty.
result<found_value> value_of(const parts& source, const slot& hole, const scope& data,
                             const hole_rewriter& rewrite, bool goes_in_text) {
  auto value = hole.evaluate(data, limits::body_bytes);
  if (value && goes_in_text && !files_in(value->get()).empty())
    return fault{fmt::format("in `{}`: this {} a file, and text cannot hold its bytes; read it "
                             "with a `parse` step, give it to a key that takes files, or for its "
                             "description add `| json`",
                             hole.spelling, is_file(value->get()) ? "is" : "holds")};
  if (!value || !rewrite)
    return value;
  const bool is_first = &hole == &source.slots.front();
  auto rewritten = rewrite(
      {.value = &value->get(),
       .spelling = hole.spelling,
       .last_filter = hole.transforms.empty() ? std::string_view{} : hole.transforms.back().name,
       .text_before = is_first ? source.prefix : std::prev(&hole)->text_after,
       .text_after = hole.text_after,
       .is_first = is_first,
       .is_last = &hole == &source.slots.back()});
  if (!rewritten)
    return rewritten.error();
  return found_value{*std::move(rewritten)};
}

/// Joins the text and the holes; `append` writes one hole's value.
template <class Append>
result<std::string> fill(const parts* source, const scope& data, const Append& append,
                         const hole_rewriter& rewrite = {}) {
  if (source == nullptr)
    return std::string{};
  std::string out = source->prefix;
  for (const auto& hole : source->slots) {
    const auto value = value_of(*source, hole, data, rewrite, true);
    if (!value)
      return value.error();
    const auto before = out.size();
    append(out, hole, value->get());
    out += hole.text_after;
    spend_work(out.size() - before);
    if (out.size() > limits::body_bytes)
      return too_large();
  }
  return out;
}

void append_plainly(std::string& out, const slot& /*hole*/, const json::value& value) {
  if (is_text(value))
    out += std::string_view{value.get_string()};
  else if (is_number(value))
    out += to_display(value);
  else
    append_json(out, value);
}

bool is_one_hole(const parts& source) {
  return source.prefix.empty() && source.slots.size() == 1 && source.slots[0].text_after.empty();
}

result<json::value> render_typed(const parts& source, const scope& data, allowance& left,
                                 std::size_t depth, const hole_rewriter& rewrite) {
  const auto admit = [&](found_value value) -> result<json::value> {
    if (auto excess = left.spend(value.get(), depth))
      return std::move(*excess);
    return std::move(value).release();
  };
  if (source.constant)
    return admit(found_value{&*source.constant});
  if (is_one_hole(source)) {
    auto value = value_of(source, source.slots[0], data, rewrite, false);
    return value ? admit(std::move(*value)) : value.error();
  }
  const auto text = fill(&source, data, append_plainly, rewrite);
  return text ? admit(found_value{json::value(*text)}) : text.error();
}

/// Whether the path segment of `url` round `offset` is one that a client would resolve away.
bool in_dot_segment(std::string_view url, std::size_t offset) {
  constexpr std::size_t longest_dot_segment = 6;
  const auto from = offset - std::min(offset, longest_dot_segment + 1);
  const auto near = url.substr(from, 2 * longest_dot_segment + 2);
  const auto slash = near.substr(0, offset - from).rfind('/');
  if (slash == std::string_view::npos)
    return false;
  const auto tail = near.substr(slash + 1);
  const auto segment = to_lower(tail.substr(0, tail.find('/')));
  return segment == "." || segment == ".." || segment == "%2e" || segment == "%2e." ||
         segment == ".%2e" || segment == "%2e%2e";
}

/// Where a hole's text lies in a URL.
struct url_span {
  const slot* hole = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_null = false;
};

std::optional<fault> find_climb(std::string_view url, const std::vector<url_span>& spans) {
  url = url.substr(0, url.find_first_of("?#"));
  for (const auto& [hole, begin, end, is_null] : spans)
    for (auto offset = begin; offset <= std::min(end, url.size()); ++offset)
      if ((offset == begin || url[offset - 1] == '/') && in_dot_segment(url, offset))
        return fault{fmt::format("in `{}`: the value would put `.` or `..` in the URL's path",
                                 hole->spelling)};
  return std::nullopt;
}

/// Refuses a blank value in a URL's path, since `/users/ID` without the id names the whole
/// collection.
std::optional<fault> find_blank(std::string_view url, const std::vector<url_span>& spans) {
  url = url.substr(0, url.find_first_of("?#"));
  for (const auto& [hole, begin, end, is_null] : spans) {
    if (end > url.size())
      break;
    const bool is_segment =
        url.substr(0, begin).ends_with('/') && (end == url.size() || url[end] == '/');
    if (is_null || (is_segment && url.find_first_not_of('/', begin) >= end))
      return fault{fmt::format("in `{}`: the value goes in the URL's path, so it cannot be {}",
                               hole->spelling, is_null ? "null" : "empty")};
  }
  return std::nullopt;
}

result<node> parse_node(const json::value& source, std::size_t depth, const expression_taker& take);

std::optional<fault> add_child(node& parent, std::string_view key, const json::value& source,
                               std::size_t depth, const expression_taker& take) {
  auto child = parse_node(source, depth + 1, take);
  if (!child)
    return child.error();
  child->key = key;
  parent.children.push_back(std::move(*child));
  return std::nullopt;
}

result<node> parse_node(const json::value& source, std::size_t depth,
                        const expression_taker& take) {
  node parsed;
  parsed.shape = source.kind();
  if (source.is_structured() && depth >= max_json_depth)
    return fault{fmt::format("nesting is deeper than the limit of {} levels", max_json_depth)};
  if (is_text(source) && source.get_string().find("{{") != json::string::npos) {
    auto text = parts::parse(source.get_string(), take);
    if (!text)
      return text.error();
    parsed.text = std::move(*text);
    return parsed;
  }
  if (const auto* list = source.if_array())
    for (const auto& element : *list)
      if (auto failure = add_child(parsed, "", element, depth, take))
        return std::move(*failure);
  if (const auto* object = source.if_object())
    for (const auto& field : *object)
      if (auto failure = add_child(parsed, field.key(), field.value(), depth, take))
        return std::move(*failure);
  if (std::ranges::all_of(parsed.children,
                          [](auto& child) { return child.constant.has_value(); })) {
    parsed.children = std::vector<node>{};
    parsed.constant = source;
  }
  return parsed;
}

result<json::value> render_node(const node& source, const scope& data, allowance& left,
                                std::size_t depth, const hole_rewriter& rewrite) {
  if (source.constant) {
    if (auto excess = left.spend(*source.constant, depth))
      return std::move(*excess);
    return copy_of(*source.constant);
  }
  if (source.shape == json::kind::string)
    return render_typed(source.text, data, left, depth, rewrite);
  json::value out;
  if (source.shape == json::kind::array)
    out.emplace_array().reserve(source.children.size());
  else
    out.emplace_object().reserve(source.children.size());
  for (const auto& child : source.children) {
    auto value = render_node(child, data, left, depth + 1, rewrite);
    if (!value)
      return value;
    if (out.is_array())
      out.get_array().push_back(std::move(*value));
    else
      out.get_object().emplace(child.key, std::move(*value));
  }
  return out;
}

/// Turns each `{{ }}` whose value is not known yet into plain text, as it was written.
void spell_out_unknown(parts& text, const scope& data, const path_test& is_known) {
  for (auto& hole : std::exchange(text.slots, {})) {
    if (is_known(hole.source) && hole.evaluate(data, limits::body_bytes))
      text.slots.push_back(std::move(hole));
    else
      (text.slots.empty() ? text.prefix : text.slots.back().text_after) +=
          hole.spelling + hole.text_after;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the template nests.
void spell_out_unknown(node& source, const scope& data, const path_test& is_known) {
  spell_out_unknown(source.text, data, is_known);
  for (auto& child : source.children)
    spell_out_unknown(child, data, is_known);
}

/// Templates share their parsed form, so the change is made to a copy.
template <class Parsed>
std::shared_ptr<const Parsed> copy_with_known_holes(const std::shared_ptr<const Parsed>& source,
                                                    const scope& data, const path_test& is_known) {
  if (!source)
    return nullptr;
  auto copy = std::make_shared<Parsed>(*source);
  spell_out_unknown(*copy, data, is_known);
  return copy;
}

} // namespace

// NOLINTNEXTLINE(misc-no-recursion): once, since the true values have nothing behind them.
result<found_value> slot::evaluate(const scope& data, std::size_t max_bytes) const {
  const auto* masking = transforms.empty() ? nullptr : dynamic_cast<const masking_scope*>(&data);
  const auto truth = masking != nullptr ? masking->truth_behind(source) : nullptr;
  // A count or a total of masks would be untrue, and the real one gives no hidden value away.
  if (truth && (transforms.back().name == "length" || transforms.back().name == "sum")) {
    auto total = evaluate(*truth, max_bytes);
    return found_value{total ? std::move(*total).release() : json::value(mask_text)};
  }
  auto value = look_up(source, data);
  auto defaults_left = std::ranges::count(transforms, "default", &transform::name);
  for (const auto& [name, apply] : transforms) {
    // A missing value skips every filter until a `default` replaces it. Null does the same if a
    // `default` follows.
    const bool is_default = name == "default";
    defaults_left -= is_default ? 1 : 0;
    const bool is_absent = !value || (value->get().is_null() && (is_default || defaults_left > 0));
    if (is_absent != is_default)
      continue;
    static const json::value nothing;
    if (value && value->get().is_string())
      spend_work(value->get().get_string().size());
    auto next = apply(value ? value->get() : nothing);
    if (truth && (!next || name == "length"))
      return found_value{json::value(mask_text)};
    if (!next)
      return fault{fmt::format("in `{}`: `{}` {}", spelling, name, next.error().message)};
    if (next->is_string() && next->get_string().size() > max_bytes)
      return fault{fmt::format("in `{}`: `{}` gives more than the limit of {} bytes", spelling,
                               name, max_bytes)};
    value.emplace(std::move(*next));
  }
  if (!value)
    return fault{describe_missing(source, data)};
  return std::move(*value);
}

result<json::value> text_template::render_value(const scope& data) const {
  if (!parts_)
    return json::string{};
  allowance left;
  return render_typed(*parts_, data, left, 0, {});
}

result<std::string> text_template::render_text(const scope& data) const {
  return fill(parts_.get(), data, append_plainly);
}

result<std::string>
text_template::render_wrapped(const scope& data,
                              const std::function<std::string(std::string_view)>& wrap) const {
  return fill(parts_.get(), data, [&wrap](std::string& out, const slot&, const json::value& value) {
    out += wrap(to_display(value));
  });
}

result<std::string> text_template::render_url(const scope& data) const {
  std::vector<url_span> spans;
  auto url =
      fill(parts_.get(), data, [&](std::string& out, const slot& hole, const json::value& value) {
        if (parts_->prefix.empty() && &hole == parts_->slots.data()) {
          out = to_display(value);
          if (out.ends_with('/') && hole.text_after.starts_with('/'))
            out.pop_back();
          return;
        }
        const auto begin = out.size();
        const bool keep_slashes = std::ranges::count(hole.transforms, "path", &transform::name) > 0;
        out += percent_encode(to_display(value), keep_slashes);
        spans.push_back({&hole, begin, out.size(), value.is_null()});
      });
  if (auto climb = url ? find_climb(*url, spans) : std::nullopt)
    return std::move(*climb);
  if (auto blank = url ? find_blank(*url, spans) : std::nullopt)
    return std::move(*blank);
  return url;
}

text_template text_template::with_known_holes(const scope& data, const path_test& is_known) const {
  text_template known;
  known.parts_ = copy_with_known_holes(parts_, data, is_known);
  return known;
}

std::vector<text_template::hole> text_template::holes() const {
  std::vector<hole> found;
  if (parts_)
    for (const auto& each : parts_->slots)
      found.push_back({each.source, !each.transforms.empty(),
                       std::ranges::count(each.transforms, "default", &transform::name) > 0,
                       each.is_expression});
  return found;
}

std::string_view text_template::literal_prefix() const {
  return parts_ ? std::string_view{parts_->prefix} : std::string_view{};
}

result<value_template> value_template::parse(const json::value& source,
                                             const expression_taker& take) {
  auto root = parse_node(source, 0, take);
  if (!root)
    return root.error();
  value_template parsed;
  parsed.root_ = std::make_shared<const node>(std::move(*root));
  return parsed;
}

value_template value_template::of(path source) {
  node root{.shape = json::kind::string};
  root.text.slots.push_back({.source = std::move(source)});
  value_template made;
  made.root_ = std::make_shared<const node>(std::move(root));
  return made;
}

value_template value_template::with(std::vector<replacement> changes) const {
  auto changed = *this;
  if (!changes.empty())
    changed.changes_ = std::make_shared<const std::vector<replacement>>(std::move(changes));
  return changed;
}

value_template value_template::with_known_holes(const scope& data,
                                                const path_test& is_known) const {
  value_template known;
  known.root_ = copy_with_known_holes(root_, data, is_known);
  return known;
}

const path* value_template::only_path() const {
  if (!root_ || changes_ || !is_one_hole(root_->text) ||
      !root_->text.slots.front().transforms.empty())
    return nullptr;
  return &root_->text.slots.front().source;
}

result<json::value> value_template::render(const scope& data) const {
  return render(data, {});
}

result<json::value> value_template::render(const scope& data, const hole_rewriter& rewrite) const {
  if (!root_)
    return nullptr;
  allowance left;
  auto value = render_node(*root_, data, left, 0, rewrite);
  if (!value || !changes_)
    return value;
  const auto* masking = dynamic_cast<const masking_scope*>(&data);
  for (const auto& change : *changes_)
    replace_in(*value, change, masking != nullptr && masking->gives_masks());
  return value;
}

} // namespace reeve
