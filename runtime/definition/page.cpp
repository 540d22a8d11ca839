#include "runtime/definition/sections.hpp"

#include <algorithm>
#include <array>

namespace reeve::reading {
namespace {

constexpr std::array<std::string_view, 2> access_names{"members", "link"};

/// Browsers rewrite quotes and line breaks in a field's name, and fill in a field `_charset_`.
bool suits_form_field(std::string_view name) {
  const auto is_rewritten = [](char character) {
    return static_cast<unsigned char>(character) < ' ' || character == '"' || character == '\\';
  };
  return !name.empty() && !name.starts_with('_') && std::ranges::none_of(name, is_rewritten);
}

} // namespace

page_rule read_page(object_reader& keys, bool is_chat) {
  const auto source = keys.get_or_fill("access", json::value(access_names[0]));
  const page_rule page{is_chat, source.choice_or(access_names, page_rule::audience::members)};
  if (page.access == page_rule::audience::link)
    source.note_admin_only("`access: link` opens the page to anybody with its address only if an "
                           "admin saves the automation; until then it is for members");
  return page;
}

void check_page(object_reader& top, const automation_definition& automation) {
  const auto* page = automation.page();
  if (page == nullptr)
    return;
  if (automation.debounce)
    top.whole()
        .child("debounce", nullptr)
        .refuse("each person is told that what they sent has arrived, so each gets a run; remove "
                "`debounce`");
  const auto stimulus = top.whole().child("stimulus", nullptr);
  const auto inputs = stimulus.child("inputs", nullptr);
  if (page->is_chat && !automation.inputs.empty())
    inputs.refuse("a chat's stimulus is always `{text, files}`; for `inputs`, use `type: form`");
  if (page->is_chat && automation.thread)
    stimulus.child("thread", nullptr).refuse("a chat has a thread for each visitor; remove this");
  for (const auto& rule : automation.inputs)
    if (!suits_form_field(rule.name))
      inputs.child(rule.name, nullptr)
          .refuse("in a form, a name does not begin with `_`, and has no quote, backslash or line "
                  "break; `label` may be any text");
}

} // namespace reeve::reading
