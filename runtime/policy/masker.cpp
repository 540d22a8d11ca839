#include "runtime/policy/masker.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/model/credential.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace reeve {
namespace {

constexpr std::size_t start_bytes = sizeof(std::uint32_t);
constexpr std::size_t shortest_within_base64 = 8;
constexpr std::string_view spaces = " \t\r\n";

std::uint32_t start_of(const char* bytes) {
  std::uint32_t start = 0;
  std::memcpy(&start, bytes, sizeof start);
  return start;
}

bool is_in_word(char character) {
  return is_ascii_letter(character) || is_ascii_digit(character);
}

/// Whether two texts, side by side, meet inside a word or a number.
bool run_together(std::string_view left, std::string_view right) {
  if (left.empty() || right.empty())
    return false;
  const auto from_end = [left](std::size_t count) {
    return count <= left.size() ? left[left.size() - count] : ' ';
  };
  const char second = right.size() > 1 ? right[1] : ' ';
  // An escape such as `\n` or `%20` is no part of the word after it.
  if (from_end(2) == '\\' || from_end(3) == '%')
    return false;
  return (is_in_word(from_end(1)) && is_in_word(right[0])) ||
         (is_ascii_digit(from_end(1)) && right[0] == '.' && is_ascii_digit(second)) ||
         (is_ascii_digit(from_end(2)) && from_end(1) == '.' && is_ascii_digit(right[0]));
}

std::string replace_all(std::string_view text, std::string_view part, std::string_view with) {
  std::string changed;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part)) {
    changed.append(text.substr(0, at)).append(with);
    text.remove_prefix(at + part.size());
  }
  return changed.append(text);
}

} // namespace

// NOLINTNEXTLINE(misc-no-recursion): once for each scheme that leads the secret.
void masker::add(std::string_view secret, std::size_t shortest) {
  secret = trim(secret);
  if (secret.size() < shortest || secret == hidden_credential)
    return;
  constexpr std::uint64_t work_for_spellings = 5000;
  constexpr std::uint64_t work_for_byte = 50;
  spend_work(work_for_spellings + work_for_byte * secret.size());
  for (const std::string_view scheme : {"Bearer ", "Basic ", "token "})
    if (equals_ignoring_case(secret.substr(0, scheme.size()), scheme))
      add(secret.substr(scheme.size()), shortest);

  std::string quoted;
  append_quoted(quoted, secret);
  quoted = quoted.substr(1, quoted.size() - 2);
  const auto in_url = percent_encode(secret);
  const auto in_markup =
      replace_all(replace_all(replace_all(secret, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  const auto in_attribute = replace_all(replace_all(in_markup, "\"", "&quot;"), "'", "&#39;");
  const bool is_short = secret.size() < long_secret_bytes;
  for (auto spelling :
       {std::string{secret}, in_url, percent_encode(secret, true), replace_all(in_url, "%20", "+"),
        quoted, replace_all(quoted, "/", "\\/"), in_markup, in_attribute,
        replace_all(secret, "\"", "\"\""), to_base64(secret)})
    add_spelling(std::move(spelling), is_short);
  // Within a longer text it may begin at any of three places, and its ends mix with their
  // neighbours.
  for (std::size_t skipped = 0; skipped < 3 && secret.size() >= shortest_within_base64; ++skipped)
    add_spelling(to_base64(secret.substr(skipped, (secret.size() - skipped) / 3 * 3)), false);
}

void masker::include(std::shared_ptr<const masker> other) {
  if (other)
    included_.push_back(std::move(other));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as maskers include each other.
void masker::merge(const masker& other) {
  for (const auto& [spelling, stands_alone] : other.spellings_)
    add_spelling(spelling, stands_alone);
  for (const auto& inner : other.included_)
    merge(*inner);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as maskers include each other.
bool masker::empty() const {
  return spellings_.empty() &&
         std::ranges::all_of(included_, [](const auto& other) { return other->empty(); });
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as maskers include each other.
bool masker::has(std::string_view secret) const {
  return spellings_.contains(trim(secret)) ||
         std::ranges::any_of(included_, [secret](const auto& other) { return other->has(secret); });
}

void masker::add_spelling(std::string text, bool stands_alone) {
  const auto [entry, is_new] = spellings_.try_emplace(std::move(text), stands_alone);
  entry->second &= stands_alone;
  if (!is_new)
    return;
  const auto& spelling = entry->first;
  const auto is_space = [](char character) {
    return spaces.find(character) != std::string_view::npos;
  };
  most_bytes_ = std::max(most_bytes_, spelling.size());
  most_words_ = std::max<std::size_t>(most_words_, std::ranges::count_if(spelling, is_space) + 1);
  if (spelling.size() < start_bytes)
    return tiny_spellings_.push_back(spelling);

  const auto start = start_of(spelling.data());
  if (auto& lengths = lengths_[start]; std::ranges::count(lengths, spelling.size()) == 0)
    lengths.push_back(spelling.size());
  // With 64 bits for each start, at most one bit in 64 is set.
  if (lengths_.size() <= start_bits_.size())
    return mark_start(start);
  start_bits_.assign(std::bit_ceil(4 * lengths_.size()), 0);
  for (const auto& known : lengths_)
    mark_start(known.first);
}

std::size_t masker::bit_of(std::uint32_t start) const {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return (start * golden_ratio >> 32U) & (start_bits_.size() * 64 - 1);
}

void masker::mark_start(std::uint32_t start) {
  const auto bit = bit_of(start);
  start_bits_[bit / 64] |= std::uint64_t{1} << (bit % 64);
}

bool masker::is_at(std::string_view text, place where) const {
  if (where.end > text.size())
    return false;
  const auto part = text.substr(where.begin, where.end - where.begin);
  // A long secret that repeats itself may begin at every byte of a text.
  spend_work(part.size());
  const auto found = spellings_.find(part);
  return found != spellings_.end() &&
         (!found->second || (!run_together(text.substr(0, where.begin), part) &&
                             !run_together(part, text.substr(where.end))));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as maskers include each other.
void masker::search(std::string_view text, std::vector<place>& into) const {
  spend_work(text.size() * ((lengths_.empty() ? 0 : 3) + tiny_spellings_.size()));
  for (std::size_t at = 0; !lengths_.empty() && at + start_bytes <= text.size(); ++at) {
    const auto start = start_of(text.data() + at);
    if (const auto bit = bit_of(start); (start_bits_[bit / 64] >> (bit % 64) & 1U) == 0)
      continue;
    if (const auto known = lengths_.find(start); known != lengths_.end())
      for (const auto length : known->second)
        if (is_at(text, {at, at + length}))
          into.push_back({at, at + length});
  }
  for (const auto& tiny : tiny_spellings_)
    for (auto at = text.find(tiny); at != std::string_view::npos; at = text.find(tiny, at + 1))
      if (is_at(text, {at, at + tiny.size()}))
        into.push_back({at, at + tiny.size()});
  for (const auto& other : included_)
    other->search(text, into);
}

std::vector<masker::place> masker::places_in(std::string_view text) const {
  std::vector<place> found;
  search(text, found);
  std::ranges::sort(found, {}, &place::begin);
  std::vector<place> joined;
  for (const auto& next : found) {
    if (!joined.empty() && next.begin < joined.back().end)
      joined.back().end = std::max(joined.back().end, next.end);
    else
      joined.push_back(next);
  }
  return joined;
}

std::string masker::with_hidden(std::string_view text, const std::vector<place>& places) {
  std::string masked;
  std::size_t from = 0;
  for (const auto& [begin, end] : places) {
    masked.append(text.substr(from, begin - from)).append(hidden_credential);
    from = end;
  }
  return masked.append(text.substr(from));
}

bool masker::finds(std::string_view text) const {
  std::vector<place> found;
  search(text, found);
  return !found.empty();
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
bool masker::finds_in(const json::value& value) const {
  if (value.is_structured() && empty())
    return false;
  if (const auto* items = value.if_array())
    return std::ranges::any_of(*items, [this](const auto& item) { return finds_in(item); });
  if (const auto* members = value.if_object())
    return std::ranges::any_of(*members, [this](const auto& entry) {
      return finds(entry.key()) || finds_in(entry.value());
    });
  return is_text(value) ? finds(value.get_string()) : is_number(value) && finds(to_json(value));
}

bool masker::may_find_in_json(std::string_view text) const {
  // A string that itself holds JSON has its secrets escaped twice.
  return !empty() && (text.find('\\') != std::string_view::npos || finds(text));
}

bool masker::hide(std::string& text) const {
  const auto places = places_in(text);
  if (!places.empty())
    text = with_hidden(text, places);
  return !places.empty();
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
bool masker::hide(json::value& value) const {
  if (empty())
    return false;
  bool changed = false;
  if (auto* items = value.if_array()) {
    for (auto& item : *items)
      changed |= hide(item);
  } else if (auto* members = value.if_object()) {
    json::object masked;
    for (auto& entry : *members) {
      std::string key{entry.key()};
      changed |= hide(key);
      changed |= hide(entry.value());
      masked[key] = std::move(entry.value());
    }
    *members = std::move(masked);
  } else if (is_text(value) || is_number(value)) {
    auto text = is_text(value) ? to_display(value) : to_json(value);
    changed = hide(text);
    if (changed)
      value = text;
  }
  return changed;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as maskers include each other.
std::size_t masker::earliest_open_start(std::string_view text) const {
  auto start = text.size();
  const auto by_bytes = start - std::min(start, most_bytes_);
  for (auto words = most_words_; start > by_bytes; --start)
    if (spaces.find(text[start - 1]) != std::string_view::npos && --words == 0)
      break;
  // Never inside a character.
  while (start > 0 && start < text.size() && (text[start] & 0xC0) == 0x80)
    --start;
  for (const auto& other : included_)
    start = std::min(start, other->earliest_open_start(text));
  return start;
}

std::string masker::take_safe(std::string& pending) const {
  auto safe = earliest_open_start(pending);
  auto places = places_in(pending);
  for (; !places.empty() && places.back().end > safe; places.pop_back())
    safe = std::min(safe, places.back().begin);
  auto shown = with_hidden(std::string_view{pending}.substr(0, safe), places);
  pending.erase(0, safe);
  return shown;
}

std::string masker::without_cut_ends(std::string_view message) const {
  constexpr std::string_view ellipsis = "…";
  std::string kept;
  for (auto at = message.find(ellipsis); at != std::string_view::npos;
       at = message.find(ellipsis)) {
    const auto before = message.substr(0, at);
    kept.append(before.substr(0, earliest_open_start(before))).append(ellipsis);
    message.remove_prefix(at + ellipsis.size());
  }
  return kept.append(message);
}

} // namespace reeve
