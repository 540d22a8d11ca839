#include "runtime/expression/patterns.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/work.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

namespace reeve {
namespace {

constexpr std::size_t most_parts = 250'000;
/// A class such as `\pL` has hundreds of ranges, which RE2 copies for each mention.
constexpr std::size_t parts_in_unicode_class = 250;
constexpr std::size_t bytes_for_part = 128;
constexpr std::uint64_t work_for_part = 500;
constexpr std::uint64_t work_for_instruction = 300;

/// RE2 caches the states that it has met until a pattern's `max_mem` is full, and a thousand
/// patterns with its default take gigabytes. So one that is kept has a small cache.
constexpr std::int64_t least_kept_bytes = std::int64_t{48} * 1024;
constexpr std::int64_t kept_bytes_for_instruction = 1024;
/// From this length on, a text repays a copy of the pattern with a cache in proportion to it.
constexpr std::size_t long_text = std::size_t{16} * 1024;
constexpr std::int64_t cache_for_byte = 16;

/// A pattern seldom fills more than this part of its `max_mem`.
constexpr std::int64_t usual_fraction = 8;
constexpr std::size_t most_in_definition = 32 * limits::megabyte;

constinit thread_local pattern_tally* current_tally = nullptr;

/// The largest count of the repeat whose `{` comes just before the text.
std::size_t repeat_count(std::string_view text) {
  constexpr std::size_t most_for_re2 = 1000;
  std::size_t least = 0;
  std::size_t most = 0;
  const auto* end = text.data() + text.size();
  const auto* next = std::from_chars(text.data(), end, least).ptr;
  if (next != end && *next == ',')
    std::from_chars(next + 1, end, most);
  return std::min(std::max(least, most), most_for_re2);
}

/// About how many nodes the pattern has with its repeats written out. RE2 makes them all before it
/// first looks at `max_mem`.
std::size_t count_parts(std::string_view text) {
  constexpr std::string_view operators = ".[(*+?|^$";
  std::size_t parts = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      const auto escaped = text.substr(++at);
      parts += escaped.starts_with('p') || escaped.starts_with('P') ? parts_in_unicode_class : 1;
      // These braces hold a character's number.
      if (escaped.starts_with("x{"))
        ++at;
    } else if (text[at] == '{') {
      parts += repeat_count(text.substr(at + 1));
    } else if (operators.find(text[at]) != std::string_view::npos) {
      ++parts;
    }
  }
  return parts;
}

shared_pattern compile_with(std::string_view text, const RE2::Options& options) {
  return std::make_shared<const RE2>(re2::StringPiece{text.data(), text.size()}, options);
}

shared_pattern with_small_cache(shared_pattern roomy) {
  auto options = roomy->options();
  const auto enough = least_kept_bytes + kept_bytes_for_instruction * roomy->ProgramSize();
  if (!roomy->ok() || enough >= options.max_mem())
    return roomy;
  options.set_max_mem(enough);
  auto small = compile_with(roomy->pattern(), options);
  return small->ok() ? small : roomy;
}

} // namespace

pattern_tally::pattern_tally(source counted)
    : source_(counted), outer_(std::exchange(current_tally, this)) {}

pattern_tally::~pattern_tally() {
  current_tally = outer_;
}

result<shared_pattern> compile_pattern(std::string_view text) {
  auto* tally = current_tally;
  if (tally != nullptr && tally->source_ == pattern_tally::source::being_saved &&
      tally->bytes_ > most_in_definition)
    return fault{
        fmt::format("the patterns of one definition may take {} MB of memory together; use "
                    "fewer, or smaller repeat counts",
                    most_in_definition / limits::megabyte)};
  const auto parts = count_parts(text);
  if (parts > most_parts || text.size() > limits::definition_bytes)
    return fault{fmt::format("it is too large: the limit is 1 MB and {} parts, where a repeat has "
                             "as many as its count and a `\\p` class {}",
                             most_parts, parts_in_unicode_class)};
  expect_memory(parts * bytes_for_part);
  spend_work((parts + text.size() / sizeof(void*)) * work_for_part);
  auto pattern = compile_with(text, RE2::Quiet);
  if (!pattern->ok())
    return fault{pattern->error()};
  spend_work(static_cast<std::uint64_t>(pattern->ProgramSize()) * work_for_instruction);
  pattern = with_small_cache(std::move(pattern));
  if (tally != nullptr)
    tally->bytes_ += static_cast<std::size_t>(pattern->options().max_mem() / usual_fraction);
  return pattern;
}

shared_pattern compile_in_any_case(std::string_view text) {
  RE2::Options options{RE2::Quiet};
  options.set_case_sensitive(false);
  // Room for the longest literal that a definition can hold.
  options.set_max_mem(256 * limits::megabyte);
  return with_small_cache(compile_with(text, options));
}

bool finds_pattern(const RE2& pattern, std::string_view text) {
  // A match cannot be interrupted, and at its worst it tries every instruction at every byte.
  constexpr int instructions_for_unit = 8;
  constexpr std::uint64_t work_for_match = 30;
  const auto for_byte =
      2 + static_cast<std::uint64_t>(pattern.ProgramSize()) / instructions_for_unit;
  spend_work(work_for_match + text.size() * for_byte);
  const re2::StringPiece searched{text.data(), text.size()};
  const auto room =
      std::min(static_cast<std::int64_t>(text.size()) * cache_for_byte, RE2::Options{}.max_mem());
  if (text.size() < long_text || pattern.options().max_mem() >= room)
    return RE2::PartialMatch(searched, pattern);
  auto options = pattern.options();
  options.set_max_mem(room);
  return RE2::PartialMatch(searched, RE2{pattern.pattern(), options});
}

} // namespace reeve
