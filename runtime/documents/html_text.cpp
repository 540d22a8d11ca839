#include "runtime/documents/html_text.hpp"

#include "runtime/base/text.hpp"
#include "runtime/formats/wording.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace reeve::documents {
namespace {

constexpr auto unseen_tags = std::to_array<std::string_view>(
    {"head", "script", "style", "template", "iframe", "noembed", "noframes", "datalist"});
constexpr auto paragraph_tags = std::to_array<std::string_view>(
    {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "hr", "figure"});
constexpr auto line_tags = std::to_array<std::string_view>(
    {"address", "article", "aside",   "caption", "center",   "dd",         "details",
     "dialog",  "div",     "dl",      "dt",      "fieldset", "figcaption", "footer",
     "form",    "header",  "legend",  "li",      "main",     "menu",       "nav",
     "ol",      "option",  "section", "summary", "text",     "tr",         "ul"});

bool is_unseen(const element& source) {
  static const RE2 not_displayed{R"((?i)(^|;)\s*display\s*:\s*none)"};
  const auto* style = source.find_attribute("style");
  return reading::contains(unseen_tags, source.name) ||
         source.find_attribute("hidden") != nullptr ||
         (style != nullptr && RE2::PartialMatch(*style, not_displayed));
}

/// Holds separators back until more words come, so that none piles up or stands at an end.
class page_writer {
public:
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the document nests.
  void write_inside(const element& outer, bool keeps_blanks) {
    keeps_blanks = keeps_blanks || outer.name == "pre" || outer.name == "textarea";
    std::size_t cells = 0;
    for (const auto& inner : outer.children) {
      if (inner.is_text())
        write_text(inner.text, keeps_blanks);
      if (inner.is_text() || is_unseen(inner))
        continue;
      const bool is_cell = inner.name == "td" || inner.name == "th";
      if (is_cell && cells++ > 0) {
        // A block in the cell before must not break the row.
        breaks_ = is_row_begun_ ? 0 : breaks_;
        ++tabs_;
      }
      if (inner.name == "br")
        breaks_ = std::min<std::size_t>(breaks_ + 1, 2);
      const std::size_t breaks = reading::contains(paragraph_tags, inner.name) ? 2
                                 : reading::contains(line_tags, inner.name)    ? 1
                                                                               : 0;
      if (inner.name == "tr")
        is_row_begun_ = false;
      if (tabs_ == 0)
        breaks_ = std::max(breaks_, breaks);
      write_inside(inner, keeps_blanks);
      if (inner.name == "tr")
        tabs_ = 0;
      if (tabs_ == 0)
        breaks_ = std::max(breaks_, breaks);
    }
  }

  std::string text;

private:
  void write_text(std::string_view words, bool keeps_blanks) {
    for (const char character : words) {
      if (!keeps_blanks &&
          std::string_view{" \t\r\n\f"}.find(character) != std::string_view::npos) {
        has_space_ = true;
        continue;
      }
      if (!text.empty())
        text.append(breaks_, '\n');
      text.append(tabs_, '\t');
      if (has_space_ && breaks_ + tabs_ == 0 && !text.empty())
        text += ' ';
      text += character;
      breaks_ = tabs_ = 0;
      has_space_ = false;
      is_row_begun_ = true;
    }
  }

  std::size_t breaks_ = 0;
  std::size_t tabs_ = 0;
  bool has_space_ = false;
  bool is_row_begun_ = false;
};

} // namespace

std::string readable_text(const element& source) {
  if (source.name == "script" || source.name == "style")
    return std::string{trim(source.all_text())};
  page_writer page;
  page.write_inside(source, false);
  return std::move(page.text);
}

} // namespace reeve::documents
