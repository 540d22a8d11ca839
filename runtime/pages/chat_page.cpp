#include "runtime/pages/chat_page.hpp"

#include "runtime/base/file_value.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reeve::pages {
namespace {

std::string spell_stamp(instant stamp) {
  return std::to_string(stamp.time_since_epoch().count());
}

std::string download_link(std::string_view path, const chat_turn& turn, std::string_view name,
                          std::string_view text) {
  return fmt::format(R"(<a href="{}/files/{}/{}">{}</a>)", escape(path), spell_stamp(turn.stamp),
                     escape(name), escape(text));
}

std::string render_files(std::string_view path, const chat_turn& turn,
                         const std::vector<stored_file>& files) {
  std::string items;
  for (const auto& file : files)
    items +=
        fmt::format("<li>{}</li>", download_link(path, turn, file.id,
                                                 file.filename.empty() ? "File" : file.filename));
  return items.empty() ? "" : fmt::format(R"(<ul class="files">{}</ul>)", items);
}

/// Whether links say all that there is to say about the value.
bool is_only_links(const json::value& value, const chat_turn& turn) {
  const auto is_linked = [&turn](const json::value& one) {
    return is_file(one) &&
           std::ranges::count(turn.reply_files, text_member(one, "file_id"), &stored_file::id) > 0;
  };
  const auto* several = value.if_array();
  return several != nullptr ? std::ranges::all_of(*several, is_linked) : is_linked(value);
}

/// The text of an output such as `{text, files}`. Null if it has more to say than that.
const json::value* words_in(const chat_turn& turn) {
  const auto* members = turn.reply.if_object();
  if (members == nullptr)
    return is_text(turn.reply) ? &turn.reply : nullptr;
  const auto* text = members->if_contains("text");
  const bool has_no_more = std::ranges::all_of(*members, [&](const auto& entry) {
    return &entry.value() == text || entry.value().is_null() || is_only_links(entry.value(), turn);
  });
  return text != nullptr && is_text(*text) && has_no_more ? text : nullptr;
}

std::string render_output(const chat_turn& turn) {
  if (turn.reply.is_null())
    return R"(<p class="muted">Received.</p>)";
  if (!turn.reply_files.empty() && is_only_links(turn.reply, turn))
    return {};
  if (const auto* words = words_in(turn))
    return fmt::format(R"(<div class="prose" dir="auto" data-markdown>{}</div>)",
                       escape(words->get_string()));
  return fmt::format("<pre>{}</pre>", escape(to_pretty_json(turn.reply)));
}

std::string render_reply(std::string_view path, const chat_turn& turn) {
  if (turn.state == reply_state::awaited)
    return fmt::format(R"(<p class="muted">Working on it…<noscript> <a href="{}">)"
                       "Check for the reply</a></noscript></p>",
                       escape(path));
  if (turn.state == reply_state::failed)
    return R"(<p class="fault">This message could not be answered.</p>)";
  if (!turn.long_reply.empty())
    return fmt::format("<p>The reply is too long to show. {}</p>",
                       download_link(path, turn, long_reply_name, "Download it"));
  return render_output(turn) + render_files(path, turn, turn.reply_files);
}

std::string render_turn(std::string_view path, const chat_turn& turn) {
  return fmt::format(
      R"(<article data-stamp="{}"{}><div class="said mine"><span class="unseen">You: </span>)"
      R"(<p class="prose" dir="auto">{}</p>{}</div>)"
      R"(<div class="said"><span class="unseen">Reply: </span>{}</div></article>)"
      "\n",
      spell_stamp(turn.stamp), turn.state == reply_state::awaited ? " data-awaited" : "",
      escape(turn.text), render_files(path, turn, turn.files), render_reply(path, turn));
}

std::string render_composer(const draft& shown) {
  if (shown.token.empty())
    return {};
  const auto typed = sent_as(shown.fields, "text");
  return fmt::format(
      R"({}<label class="unseen" for="text">Message</label>{})"
      R"(<input type="file" name="files" multiple aria-label="Attach files"><button>Send</button>)"
      "</form>",
      open_form(shown.path, shown.token),
      text_area(R"(id="text" name="text" rows="2" placeholder="Message")",
                !typed.empty() && is_text(*typed.front()) ? to_display(*typed.front()) : ""));
}

} // namespace

std::string render_chat(const assets& used, const automation_definition& automation,
                        const chat_history& history, const draft& shown) {
  std::string turns;
  if (history.has_earlier && !history.turns.empty())
    turns = fmt::format(R"(<p class="earlier"><a href="{}?before={}">Earlier messages</a></p>)",
                        escape(shown.path), spell_stamp(history.turns.front().stamp));
  for (const auto& turn : history.turns)
    turns += render_turn(shown.path, turn);
  const auto& trouble = shown.faults.empty() ? shown.trouble : shown.faults.front().message;
  // The page's script leaves the files in their field.
  const auto* again =
      files_in(shown.fields).empty() ? "" : "<noscript><p>Attach your files again.</p></noscript>";
  return document(used, {automation.title, automation.description}, "chat",
                  fmt::format(R"(<div class="scroller" role="log" aria-label="Conversation" )"
                              R"(tabindex="0"><div id="turns">{}</div></div>)"
                              R"(<div id="trouble">{}</div>{})",
                              turns, alert(trouble, again), render_composer(shown)));
}

} // namespace reeve::pages
