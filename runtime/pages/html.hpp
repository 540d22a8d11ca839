#pragma once

#include <string>
#include <string_view>

/// What the pages of forms and chats have in common.
namespace reeve::pages {

/// For an element's content, and for an attribute in double quotes.
std::string escape(std::string_view text);

/// The paths of the web app's bundle that a page uses. Each is empty if there is none.
struct assets {
  std::string style;
  std::string script;
  std::string icon;
};

struct heading {
  std::string_view title;
  std::string_view description;
};

/// A whole document. `content` is HTML, and `layout` the class of its `main`.
std::string document(const assets& used, const heading& top, std::string_view layout,
                     std::string_view content);

/// Says why nothing was taken; empty if `text` is. `more` is HTML.
std::string alert(std::string_view text, std::string_view more = {});

/// A link that looks like a button.
std::string button_link(std::string_view href, std::string_view text);

/// Opens a form that posts to `path` with its token.
std::string open_form(std::string_view path, std::string_view token);
inline constexpr std::string_view token_field = "_token";

/// The element, with `attributes` as HTML.
std::string text_area(std::string_view attributes, std::string_view text);

} // namespace reeve::pages
