#include "runtime/policy/masker.hpp"

#include "runtime/base/digest.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/document.hpp"

#include <algorithm>

namespace reeve {
namespace {

/// Masking a shorter text would garble ordinary data.
constexpr std::size_t shortest_masked = 4;
constexpr std::size_t shortest_within_base64 = 8;

/// How much of the start of one of the secrets ends `text`.
std::size_t secret_begun_at_end(std::string_view text, const std::vector<std::string>& secrets) {
  std::size_t longest = 0;
  for (const auto& secret : secrets)
    for (auto length = std::min(text.size(), secret.size() - 1); length > longest; --length)
      if (secret.starts_with(text.substr(text.size() - length)))
        longest = length;
  return longest;
}

/// Text is often shortened by code that knows no secrets, and the cut may fall inside one.
bool hide_cut_secrets(std::string& text, const std::vector<std::string>& secrets) {
  constexpr std::string_view cut = "…";
  std::string masked;
  std::size_t from = 0;
  for (auto at = text.find(cut); at != std::string::npos; at = text.find(cut, at + cut.size())) {
    const auto before = std::string_view{text}.substr(from, at - from);
    if (const auto length = secret_begun_at_end(before, secrets); length >= shortest_masked) {
      masked.append(before.substr(0, before.size() - length)).append(hidden_credential);
      from = at;
    }
  }
  if (from > 0)
    text = std::move(masked.append(text, from));
  return from > 0;
}

} // namespace

void masker::add(std::string_view secret) {
  secret = trim(secret);
  if (secret.size() < shortest_masked)
    return;
  for (const std::string_view scheme : {"Bearer ", "Basic ", "token "})
    if (equals_ignoring_case(secret.substr(0, scheme.size()), scheme))
      add(secret.substr(scheme.size()));
  std::string quoted;
  append_quoted(quoted, secret);
  for (auto spelling : {std::string{secret}, percent_encode(secret), to_base64(secret),
                        quoted.substr(1, quoted.size() - 2)})
    add_spelling(std::move(spelling));
  // Within a longer text it may begin at any of three places, and its ends mix with their
  // neighbours.
  for (std::size_t skipped = 0; skipped < 3 && secret.size() >= shortest_within_base64; ++skipped)
    add_spelling(to_base64(secret.substr(skipped, (secret.size() - skipped) / 3 * 3)));
}

void masker::add(const masker& more) {
  for (const auto& text : more.texts_)
    add_spelling(text);
}

void masker::add_spelling(std::string text) {
  const auto longer = [](const std::string& left, const std::string& right) {
    return left.size() != right.size() ? left.size() > right.size() : left < right;
  };
  const auto place = std::lower_bound(texts_.begin(), texts_.end(), text, longer);
  if (place == texts_.end() || *place != text)
    texts_.insert(place, std::move(text));
}

bool masker::replace(std::string& text) const {
  bool changed = false;
  for (const auto& secret : texts_) {
    std::string masked;
    std::size_t from = 0;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, from)) {
      masked.append(text, from, at - from).append(hidden_credential);
      from = at + secret.size();
    }
    if (from > 0) {
      text = std::move(masked.append(text, from));
      changed = true;
    }
  }
  return hide_cut_secrets(text, texts_) || changed;
}

void masker::hide(std::string& text) const {
  replace(text);
}

void masker::hide(json::value& value) const {
  if (texts_.empty())
    return;
  if (auto* items = value.if_array()) {
    for (auto& item : *items)
      hide(item);
  } else if (auto* members = value.if_object()) {
    json::object masked;
    for (auto& entry : *members) {
      std::string key{entry.key()};
      hide(key);
      hide(entry.value());
      masked[key] = std::move(entry.value());
    }
    *members = std::move(masked);
  } else if (is_text(value) || is_integer(value)) {
    if (auto text = to_display(value); replace(text))
      value = text;
  }
}

std::string masker::take_safe(std::string& pending) const {
  const std::string_view text = pending;
  auto safe = text.size() - secret_begun_at_end(text, texts_);
  // The cut may not fall inside a whole secret either.
  for (const auto& secret : texts_)
    if (const auto at = text.find(secret, safe - std::min(safe, secret.size() - 1)); at < safe)
      safe = at;
  std::string shown{text.substr(0, safe)};
  pending.erase(0, safe);
  replace(shown);
  return shown;
}

} // namespace reeve
