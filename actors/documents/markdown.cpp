#include "actors/documents/markdown.hpp"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <vector>

namespace reeve::documents {
namespace {

constexpr int markdown_options = CMARK_OPT_FOOTNOTES | CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE;

template <class Thing>
using cmark_owned = std::unique_ptr<Thing, void (*)(Thing*)>;

std::vector<cmark_node*> nodes_within(cmark_node* outer) {
  std::vector<cmark_node*> nodes;
  const cmark_owned<cmark_iter> walk{cmark_iter_new(outer), cmark_iter_free};
  for (auto event = CMARK_EVENT_NONE; event != CMARK_EVENT_DONE;
       event = cmark_iter_next(walk.get()))
    if (event == CMARK_EVENT_ENTER)
      nodes.push_back(cmark_iter_get_node(walk.get()));
  return nodes;
}

cmark_node* text_node(const char* text) {
  auto* node = cmark_node_new(CMARK_NODE_TEXT);
  cmark_node_set_literal(node, text);
  return node;
}

/// cmark would either pass HTML on or drop it, and text such as `<none>` must do neither.
void show_html_as_text(cmark_node* document) {
  for (auto* node : nodes_within(document)) {
    const auto type = cmark_node_get_type(node);
    if (type != CMARK_NODE_HTML_BLOCK && type != CMARK_NODE_HTML_INLINE)
      continue;
    auto* shown = text_node(cmark_node_get_literal(node));
    if (type == CMARK_NODE_HTML_BLOCK) {
      auto* paragraph = cmark_node_new(CMARK_NODE_PARAGRAPH);
      cmark_node_append_child(paragraph, shown);
      shown = paragraph;
    }
    cmark_node_replace(node, shown);
    cmark_node_free(node);
  }
}

std::string html_of(cmark_node* node, cmark_llist* extensions) {
  const std::unique_ptr<char, decltype(&std::free)> html{
      cmark_render_html(node, markdown_options, extensions), &std::free};
  return html.get();
}

/// The words of the first heading, as HTML.
std::string title_of(cmark_node* document) {
  auto* heading = cmark_node_first_child(document);
  while (heading != nullptr && cmark_node_get_type(heading) != CMARK_NODE_HEADING)
    heading = cmark_node_next(heading);
  std::string words = heading != nullptr ? "" : "Document";
  for (auto* node : heading != nullptr ? nodes_within(heading) : std::vector<cmark_node*>{})
    if (const char* literal = cmark_node_get_literal(node))
      words += literal;
  const cmark_owned<cmark_node> text{text_node(words.c_str()), cmark_node_free};
  return html_of(text.get(), nullptr);
}

} // namespace

std::string page_from_markdown(std::string_view markdown) {
  cmark_gfm_core_extensions_ensure_registered();
  const cmark_owned<cmark_parser> parser{cmark_parser_new(markdown_options), cmark_parser_free};
  for (const auto* name : {"table", "strikethrough", "autolink", "tasklist"})
    cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
  cmark_parser_feed(parser.get(), markdown.data(), markdown.size());
  const cmark_owned<cmark_node> document{cmark_parser_finish(parser.get()), cmark_node_free};
  show_html_as_text(document.get());
  return fmt::format("<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<title>{}</title>\n</head>\n<body>\n{}</body>\n</html>\n",
                     title_of(document.get()),
                     html_of(document.get(), cmark_parser_get_syntax_extensions(parser.get())));
}

} // namespace reeve::documents
