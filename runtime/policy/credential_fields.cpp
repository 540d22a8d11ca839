#include "runtime/policy/credential_fields.hpp"

#include "runtime/base/text.hpp"
#include "runtime/definition/document.hpp"

#include <algorithm>
#include <array>

namespace reeve {
namespace {

/// Hiding a shorter value wherever it stands would hide ordinary words.
constexpr std::size_t shortest_known_elsewhere = 8;
constexpr std::size_t longest_name = 64;

/// Narrower than `looks_secret`: a model needs a `next_page_token`, and an approver a `sell_token`.
constexpr auto credential_endings = std::to_array<std::string_view>(
    {"accesstoken", "refreshtoken", "idtoken",       "authtoken",       "apitoken",
     "bearertoken", "sessiontoken", "securitytoken", "bottoken",        "privatetoken",
     "secrettoken", "secret",       "password",      "passwd",          "passphrase",
     "apikey",      "privatekey",   "secretkey",     "secretaccesskey", "signingkey"});

/// The name's letters in lower case, so that `apiKey` and `X-API-KEY` end alike.
std::string letters_of(std::string_view name) {
  std::string letters;
  for (const char letter : name)
    if (is_ascii_letter(letter))
      letters += static_cast<char>(letter | 0x20);
  return letters;
}

/// Every text field of every output is asked, so most must be turned away by two letters.
bool may_name_credential(std::string_view name) {
  if (name.size() < 3 || name.size() > longest_name)
    return false;
  const std::array last{static_cast<char>(name[name.size() - 2] | 0x20),
                        static_cast<char>(name.back() | 0x20)};
  return std::ranges::count(
             std::array<std::string_view, 8>{"en", "et", "rd", "wd", "se", "ey", "on", "wt"},
             std::string_view{last.data(), last.size()}) > 0;
}

/// What Reeve itself shows in a credential's place.
bool is_stand_in(std::string_view text) {
  return text == hidden_credential || text == "[redacted]" || text.starts_with("secrets.");
}

bool is_credential(std::string_view name, std::string_view text) {
  if (text.empty() || !may_name_credential(name) || is_stand_in(text))
    return false;
  const auto letters = letters_of(name);
  // These also name other things: a coin, a word of a sentence, a card payment.
  if (letters == "token" || letters == "jwt")
    return text.size() >= long_secret_bytes;
  if (letters.ends_with("authorization"))
    return text.starts_with("Bearer ") || text.starts_with("Basic ");
  return std::ranges::any_of(credential_endings,
                             [&letters](auto ending) { return letters.ends_with(ending); });
}

bool is_credential(const json::key_value_pair& field) {
  return is_text(field.value()) && is_credential(field.key(), field.value().get_string());
}

bool is_in_name(char letter) {
  return is_ascii_letter(letter) || is_ascii_digit(letter) || letter == '_' || letter == '-';
}

std::string_view name_ending_at(std::string_view text, std::size_t end) {
  auto begin = end;
  while (begin > 0 && end - begin <= longest_name && is_in_name(text[begin - 1]))
    --begin;
  return text.substr(begin, end - begin);
}

/// Such as `${PASSWORD}`, `{password}` or `%s`.
bool is_placeholder(std::string_view value) {
  return value.starts_with('$') || value.starts_with('{') || value == "%s" || value == "?";
}

/// Finds `NAME` + `separator` + `VALUE`, as in a form, a URL, or JSON that was not parsed.
void find_pairs(std::string_view text, std::string_view separator,
                std::vector<std::string_view>& found) {
  for (auto at = text.find(separator); at != std::string_view::npos;
       at = text.find(separator, at + 1)) {
    const auto name = name_ending_at(text, at);
    if (!may_name_credential(name))
      continue;
    auto value = text.substr(at + separator.size());
    value = value.substr(0, value.find_first_of(separator == "=" ? "&;,\"'<>() \t\r\n" : "\""));
    const auto before = text.substr(0, at - name.size());
    const auto after = text.substr(at + separator.size() + value.size());
    const bool is_in_list = before.ends_with('?') || before.ends_with('&') ||
                            before.ends_with(';') || after.starts_with('&');
    // In source code, `password=password` names a variable.
    const bool is_variable = separator == "=" && std::ranges::none_of(value, is_ascii_digit) &&
                             (!is_in_list || is_placeholder(value));
    if (!is_variable && is_credential(name, value))
      found.push_back(value);
    at += value.size();
  }
}

/// Finds the password of `scheme://user:password@host`.
void find_url_passwords(std::string_view text, std::vector<std::string_view>& found) {
  for (auto at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 1)) {
    auto authority = text.substr(at + 3);
    authority = authority.substr(0, authority.find_first_of("/?#\"'<> \t\r\n"));
    const auto colon = authority.find(':');
    const auto end = authority.rfind('@');
    if (end == std::string_view::npos || colon >= end)
      continue;
    if (const auto value = authority.substr(colon + 1, end - colon - 1);
        !value.empty() && !is_placeholder(value) && !is_stand_in(value))
      found.push_back(value);
  }
}

/// API keys, webhook tokens and the secret parts of URLs: `rv`, a letter, `_` and a long rest.
void find_own_tokens(std::string_view text, std::vector<std::string_view>& found) {
  constexpr std::size_t shortest_token = 44;
  for (auto at = text.find("rv"); at != std::string_view::npos; at = text.find("rv", at + 1)) {
    const auto rest = text.substr(at);
    if (rest.size() < shortest_token || rest[3] != '_')
      continue;
    const std::string_view token{rest.begin(), std::ranges::find_if_not(rest, is_in_name)};
    if (token.size() >= shortest_token)
      found.emplace_back(token);
    at += token.size() - 1;
  }
}

/// They point into `text`.
std::vector<std::string_view> credentials_in(std::string_view text) {
  constexpr std::string_view shortest_pair = "secret=1";
  std::vector<std::string_view> found;
  if (text.size() >= shortest_pair.size()) {
    for (const std::string_view separator : {"=", "\":\"", "\": \""})
      find_pairs(text, separator, found);
    find_url_passwords(text, found);
    find_own_tokens(text, found);
  }
  return found;
}

bool find_in_text(std::string_view text, std::vector<std::string>& found) {
  const auto credentials = credentials_in(text);
  // An example's `user:password@host` must not hide that word everywhere.
  const auto is_example = [](std::string_view value) {
    return std::ranges::none_of(value, is_ascii_digit) && is_credential(value, value);
  };
  for (const auto credential : credentials)
    if (credential.size() >= shortest_known_elsewhere && !is_example(credential))
      found.emplace_back(credential);
  return !credentials.empty();
}

void hide_in_text(json::value& value) {
  const std::string_view text = value.get_string();
  auto credentials = credentials_in(text);
  if (credentials.empty())
    return;
  std::ranges::sort(credentials, {}, &std::string_view::data);
  std::string hidden;
  std::size_t done = 0;
  for (const auto credential : credentials) {
    const auto begin = static_cast<std::size_t>(credential.data() - text.data());
    if (begin >= done)
      hidden.append(text.substr(done, begin - done)).append(hidden_credential);
    done = std::max(done, begin + credential.size());
  }
  value = hidden.append(text.substr(done));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void hide_in_texts(json::value& value) {
  if (is_text(value))
    hide_in_text(value);
  if (auto* items = value.if_array())
    std::ranges::for_each(*items, hide_in_texts);
  if (auto* fields = value.if_object())
    for (auto& field : *fields)
      hide_in_texts(field.value());
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void hide_fields(json::value& value) {
  if (auto* items = value.if_array())
    std::ranges::for_each(*items, hide_fields);
  if (auto* fields = value.if_object()) {
    for (auto& field : *fields) {
      if (is_credential(field))
        field.value() = hidden_credential;
      else
        hide_fields(field.value());
    }
  }
}

} // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
bool find_credentials(const json::value& value, std::vector<std::string>& found) {
  bool any = is_text(value) && find_in_text(value.get_string(), found);
  if (const auto* items = value.if_array())
    for (const auto& item : *items)
      any |= find_credentials(item, found);
  if (const auto* fields = value.if_object()) {
    for (const auto& field : *fields) {
      if (!is_credential(field)) {
        any |= find_credentials(field.value(), found);
        continue;
      }
      any = true;
      if (const std::string_view text = field.value().get_string();
          text.size() >= shortest_known_elsewhere)
        found.emplace_back(text);
    }
  }
  return any;
}

void hide_credentials(json::value& value, const masker& secrets) {
  // Fields first, since a secret may be a word of their names. Texts last, since a secret may go
  // on past the `&` or `;` that seems to end it.
  hide_fields(value);
  secrets.hide(value);
  hide_in_texts(value);
}

} // namespace reeve
