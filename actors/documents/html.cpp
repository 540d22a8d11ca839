#include "actors/documents/html.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/formats/wording.hpp"

#include <gumbo.h>

#include <array>
#include <span>

namespace reeve::documents {
namespace {

/// Tags that pages often leave open, without nesting any deeper for it.
constexpr auto self_ending_tags = std::to_array<std::string_view>(
    {"area", "br", "col", "dd", "dt", "hr", "img", "input", "li", "link", "meta", "option", "p",
     "source", "td", "th", "tr", "wbr"});

template <class Item>
std::span<Item* const> items_of(const GumboVector& list) {
  return {reinterpret_cast<Item* const*>(list.data), list.length};
}

/// Gumbo frees a tree by recursion, which a page can make too deep for the stack.
void free_page(const GumboOptions& options, GumboOutput* output) {
  std::vector<GumboNode*> nodes{output->root};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    if (nodes[next]->type != GUMBO_NODE_ELEMENT && nodes[next]->type != GUMBO_NODE_TEMPLATE)
      continue;
    auto& children = nodes[next]->v.element.children;
    const auto inner = items_of<GumboNode>(children);
    nodes.insert(nodes.end(), inner.begin(), inner.end());
    children.length = 0;
  }
  auto& all = output->root->v.element.children;
  options.deallocator(nullptr, static_cast<void*>(all.data));
  all.data = static_cast<void**>(options.allocator(nullptr, nodes.size() * sizeof(void*)));
  all.length = static_cast<unsigned>(nodes.size() - 1);
  std::copy(nodes.begin() + 1, nodes.end(), all.data);
  gumbo_destroy_output(&options, output);
}

std::string tag_of(const GumboElement& source) {
  if (source.tag != GUMBO_TAG_UNKNOWN)
    return gumbo_normalized_tagname(source.tag);
  const std::string_view written{source.original_tag.data, source.original_tag.length};
  const auto name = written.substr(std::min<std::size_t>(1, written.size()));
  const auto bare = name.substr(0, name.find_first_of(" \t\r\n\f/>"));
  return bare.empty() ? "unknown" : to_lower(bare);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than `deepest_html`.
element element_of(const GumboElement& source, std::size_t depth) {
  if (depth > deepest_html)
    throw resource_limit{fmt::format("it nests more than {} levels deep", deepest_html)};
  element made{tag_of(source)};
  for (const auto* attribute : items_of<GumboAttribute>(source.attributes))
    made.attributes.emplace_back(to_lower(attribute->name), attribute->value);
  for (const auto* inner : items_of<GumboNode>(source.children)) {
    if (inner->type == GUMBO_NODE_ELEMENT)
      made.children.push_back(element_of(inner->v.element, depth + 1));
    else if (inner->type != GUMBO_NODE_COMMENT && inner->type != GUMBO_NODE_TEMPLATE)
      made.add_text(inner->v.text.text);
  }
  return made;
}

element parse_page(std::string_view text) {
  auto options = kGumboDefaultOptions;
  options.max_errors = 0;
  // Gumbo does not check for null.
  options.allocator = [](void* /*data*/, std::size_t size) { return operator new(size); };
  options.deallocator = [](void* /*data*/, void* memory) { operator delete(memory); };
  const auto release = [&options](GumboOutput* output) { free_page(options, output); };
  const std::unique_ptr<GumboOutput, decltype(release)> page{
      gumbo_parse_with_options(&options, text.empty() ? "" : text.data(), text.size()), release};
  return element_of(page->root->v.element, 1);
}

/// Parsing takes time by the square of the depth, which shows only afterwards. So wherever many
/// more tags have begun than ended, the text up to there is tried first.
void check_depth_early(std::string_view text) {
  std::size_t open = 0;
  std::size_t suspicious = 4 * deepest_html;
  for (auto at = text.find('<'); at < text.size() - 1; at = text.find('<', at + 1)) {
    const bool ends = text[at + 1] == '/';
    const auto rest = text.substr(at + (ends ? 2 : 1), 8);
    if (rest.empty() || !is_ascii_letter(rest.front()) ||
        reading::contains(self_ending_tags,
                          to_lower(rest.substr(0, rest.find_first_of(" \t\r\n/>")))))
      continue;
    open = ends ? open - std::min<std::size_t>(open, 1) : open + 1;
    if (open == suspicious) {
      parse_page(text.substr(0, at));
      suspicious *= 4;
    }
  }
}

} // namespace

element read_html(std::string_view text) {
  check_depth_early(text);
  return parse_page(text);
}

} // namespace reeve::documents
