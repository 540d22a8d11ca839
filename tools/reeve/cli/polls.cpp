#include "runtime/base/text.hpp"
#include "tools/reeve/cli/commands.hpp"

#include <fmt/core.h>

namespace reeve::cli {
namespace {

constexpr std::size_t longest_item_line = 200;

std::string items_in(const json::value& view, std::string_view key, std::string_view noun) {
  return count_of(static_cast<std::uint64_t>(integer_member(view, key).value_or(0)), noun);
}

std::string describe_poll(const json::value& poll) {
  const auto outcome = text_member(poll, "outcome");
  auto text = fmt::format("The last poll, {}, ", from_now(text_member(poll, "ended_at")));
  if (outcome == "failed")
    text += fmt::format("failed ({} in a row): {}", shown(poll, "failures"),
                        hang(shown(field(poll, "error"), "message"), 2));
  else if (outcome == "noted")
    text += fmt::format("noted {}. New ones will start runs.", items_in(poll, "listed", "item"));
  else
    text += fmt::format("listed {}{}.", items_in(poll, "listed", "item"),
                        outcome == "nothing_new" ? ", and nothing new" : "");
  if (integer_member(poll, "started") > 0)
    text += fmt::format("\nIt started {}.", items_in(poll, "started", "run"));
  if (integer_member(poll, "left") > 0)
    text += fmt::format("\nIt left {} for a later poll, since `concurrency.on_limit` is skip.",
                        items_in(poll, "left", "item"));
  for (const auto& warning : elements(poll, "warnings"))
    text += "\nWarning: " + hang(to_display(warning), 2);
  return text;
}

std::string describe_polling(const json::value& view) {
  const auto& last = field(view, "last_poll");
  auto text = last.is_null() ? "No poll has ended yet." : describe_poll(last);
  if (const auto& item = field(view, "newest_item"); item.is_object())
    text += fmt::format("\nThe newest item is {}: {}", one_line(shown(item, "id")),
                        shorten(to_json(field(item, "value")), longest_item_line));
  if (const auto phase = text_member(view, "phase"); phase == "starting")
    text += fmt::format("\nA poll has {} still to start.", items_in(view, "waiting", "run"));
  else if (phase == "reading")
    text += "\nA poll is under way.";
  else if (const auto next = from_now(text_member(view, "next_poll_at")); !next.empty())
    text += fmt::format("\nThe next is {}.", next);
  return text;
}

} // namespace

exit_code poll_now(invocation& cli, const poll_options& options) {
  const auto path = resource_path("automations", options.automation) + "/poll";
  const auto view = options.only_shows ? cli.api.get(path) : cli.api.post(path + "?wait=30s");
  if (!view)
    return cli.fail(view.error());
  cli.say(*view, describe_polling(*view));
  const bool has_failed = text_member(field(*view, "last_poll"), "outcome") == "failed";
  return has_failed && !options.only_shows ? exit_code::failed : exit_code::ok;
}

} // namespace reeve::cli
