#include "runtime/pages/html.hpp"

#include <fmt/core.h>

namespace reeve::pages {

std::string escape(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (const char character : text) {
    if (character == '&')
      escaped += "&amp;";
    else if (character == '<')
      escaped += "&lt;";
    else if (character == '>')
      escaped += "&gt;";
    else if (character == '"')
      escaped += "&quot;";
    else
      escaped += character;
  }
  return escaped;
}

std::string document(const assets& used, const heading& top, std::string_view layout,
                     std::string_view content) {
  std::string links;
  if (!used.icon.empty())
    links += fmt::format(R"(<link rel="icon" href="{}" type="image/svg+xml">)", used.icon);
  if (!used.style.empty())
    links += fmt::format(R"(<link rel="stylesheet" href="{}">)", used.style);
  if (!used.script.empty())
    links += fmt::format(R"(<script type="module" src="{}"></script>)", used.script);
  const auto description = top.description.empty()
                               ? ""
                               : fmt::format(R"(<p class="prose">{}</p>)", escape(top.description));
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
{1}
</head>
<body>
<main class="{2}">
<header><h1 dir="auto">{0}</h1>{3}</header>
{4}
</main>
</body>
</html>
)",
                     escape(top.title), links, layout, description, content);
}

std::string alert(std::string_view text, std::string_view more) {
  return text.empty() ? ""
                      : fmt::format(R"(<div class="alert" role="alert"><p>{}</p>{}</div>)",
                                    escape(text), more);
}

std::string button_link(std::string_view href, std::string_view text) {
  return fmt::format(R"(<p><a class="button" href="{}">{}</a></p>)", escape(href), escape(text));
}

std::string open_form(std::string_view path, std::string_view token) {
  return fmt::format(R"(<form method="post" action="{}" enctype="multipart/form-data" )"
                     R"(accept-charset="utf-8"><input type="hidden" name="{}" value="{}">)",
                     escape(path), token_field, escape(token));
}

std::string text_area(std::string_view attributes, std::string_view text) {
  // A parser drops the first line break, which must not be the person's.
  return fmt::format("<textarea {} dir=\"auto\">\n{}</textarea>", attributes, escape(text));
}

} // namespace reeve::pages
