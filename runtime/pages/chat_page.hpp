#pragma once

#include "runtime/pages/chat_history.hpp"
#include "runtime/pages/form_page.hpp"

namespace reeve::pages {

/// Stands for a file's id in the address of a reply that is too long to show.
inline constexpr std::string_view long_reply_name = "reply";

/// Without a token in `shown`, the page takes no message.
std::string render_chat(const assets& used, const automation_definition& automation,
                        const chat_history& history, const draft& shown);

} // namespace reeve::pages
