#include "runtime/autopilot/chat.hpp"

#include "runtime/base/text.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace reeve {
namespace {

constexpr std::size_t most_named = 10;

/// Chat programs put in no-break spaces, dashes and curly quotes of their own.
constexpr std::string_view gap = R"([\s\pZ]+)";

/// How much of `text` the name takes up, with the punctuation after it. Zero if it does not fit.
std::size_t length_of_address(std::string_view text, std::string_view name) {
  const auto words = split(trim(name), ' ');
  // Most names are ruled out by their first letter, without the cost of a pattern.
  if (words.empty() || words.front().empty() || text.empty() ||
      (is_ascii_letter(name.front()) && is_ascii_letter(text.front()) &&
       !equals_ignoring_case(text.substr(0, 1), name.substr(0, 1))))
    return 0;
  std::string pattern;
  for (const auto word : words)
    if (!word.empty())
      pattern.append(pattern.empty() ? "" : gap).append(RE2::QuoteMeta({word.data(), word.size()}));
  re2::StringPiece rest{text.data(), text.size()};
  const RE2 address{fmt::format(
      R"((?i)["“*_]?{}["”*_]?(?:[\s\pZ]*[,:;.!?–—][\s\pZ]*|{}(?:-{})?|$))", pattern, gap, gap)};
  return RE2::Consume(&rest, address) ? text.size() - rest.size() : 0;
}

std::string list_names(const std::vector<const chat_target*>& watchers) {
  std::string names;
  for (const auto* one : std::span{watchers}.first(std::min(watchers.size(), most_named)))
    names.append(names.empty() ? "" : ", ").append(one->listing.name);
  return watchers.size() > most_named ? names + ", …" : names;
}

} // namespace

std::vector<chat_target> watchers_in_chat(row_source& rows, workspace_id workspace) {
  std::vector<chat_target> found;
  for (std::size_t shard = 0; shard < shard_count; ++shard) {
    const auto prefix =
        keys::listeners(static_cast<shard_id>(shard), workspace, keys::chat_listeners);
    for (const auto& [key, value] :
         rows.scan({key_range::with_prefix(prefix), std::numeric_limits<std::size_t>::max()}))
      found.push_back(
          {static_cast<automation_id>(number_at(key, prefix.size())), decode<chat_listing>(value)});
  }
  return found;
}

result<routed_message> route_chat(std::string_view text, const std::vector<chat_target>& watchers) {
  static const RE2 mention{R"((?i)[\s\pZ]*(?:(?:<@[^>]*>|@reeve\b)[\s\pZ,:]*)?)"};
  re2::StringPiece rest{text.data(), text.size()};
  RE2::Consume(&rest, mention);
  text = {rest.data(), rest.size()};

  std::vector<const chat_target*> all;
  std::vector<const chat_target*> best;
  std::pair<std::size_t, bool> best_fit{1, false};
  for (const auto& one : watchers) {
    all.push_back(&one);
    // A name is unique, so it beats a title that reads the same.
    const auto fit = std::max(std::pair{length_of_address(text, one.listing.name), true},
                              std::pair{length_of_address(text, one.listing.title), false});
    if (fit > best_fit)
      best.clear();
    if (fit >= best_fit) {
      best_fit = fit;
      best.push_back(&one);
    }
  }
  if (all.empty())
    return fault{"No automation has a watcher to talk to."};
  if (best.empty())
    return fault{fmt::format(
        "Begin with a watcher's name or title, as in \"@reeve {}, what is new?\" There are: {}.",
        all.front()->listing.title, list_names(all))};
  if (best.size() > 1)
    return fault{fmt::format("Several watchers have that title. Use one of their names: {}.",
                             list_names(best))};
  const auto message = trim(text.substr(best_fit.first));
  return routed_message{best.front()->automation,
                        std::string{message.empty() ? "What is new?" : message}};
}

} // namespace reeve
