#pragma once

#include "runtime/model/file.hpp"
#include "runtime/model/ids.hpp"

/// What one visitor may see of a chat: their own messages, and the outputs of the runs that those
/// started. All else about a run stays out of these structs, so no page can show it.
namespace reeve::pages {

enum class reply_state { awaited, given, failed };

struct chat_turn {
  instant stamp; ///< Of the run that the message started.
  std::string text;
  std::vector<stored_file> files;
  reply_state state = reply_state::awaited;
  json::value reply; ///< Masked.
  std::vector<stored_file> reply_files;
  large_text long_reply; ///< JSON. It takes the place of a reply that is too long for a page.
};

struct chat_history {
  std::vector<chat_turn> turns; ///< Oldest first.
  bool has_earlier = false;
};

/// Without either, the latest turns.
struct chat_span {
  std::optional<instant> from;
  std::optional<instant> before;
};

chat_history read_chat(row_source& rows, automation_id automation, std::string_view visitor,
                       const chat_span& span);
/// None unless that visitor's message started the run.
std::optional<chat_turn> find_turn(row_source& rows, const run_id& run, std::string_view visitor);

} // namespace reeve::pages
