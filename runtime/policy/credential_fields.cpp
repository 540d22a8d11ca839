#include "runtime/policy/credential_fields.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"
#include "runtime/model/credential.hpp"

#include <re2/re2.h>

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
  for (const char character : name)
    if (is_ascii_letter(character))
      letters += static_cast<char>(character | 0x20);
  return letters;
}

/// This runs on every text field of every output, so it rules most names out by two letters.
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

bool is_in_name(char character) {
  return is_ascii_letter(character) || is_ascii_digit(character) || character == '_' ||
         character == '-';
}

std::string_view name_ending_at(std::string_view text, std::size_t end) {
  auto begin = end;
  while (begin > 0 && end - begin <= longest_name && is_in_name(text[begin - 1]))
    --begin;
  return text.substr(begin, end - begin);
}

/// Such as `${PASSWORD}`, `$DB_PASS`, `{password}` or `%s`.
bool is_placeholder(std::string_view value) {
  static const RE2 placeholder{R"(\$[{(].*|\$[A-Z_][A-Z_0-9]*|\$[a-z_]+|\{\{.*|\{\D*|%s|\?)"};
  return RE2::FullMatch({value.data(), value.size()}, placeholder);
}

/// As in `?forgot_password=true`.
bool is_flag(std::string_view value) {
  static const RE2 flag{"(?i)true|false|yes|no|on|off|null|none|0|1"};
  return RE2::FullMatch({value.data(), value.size()}, flag);
}

/// Whether the pair between these two texts is one of `Server=db;Password=…` or `host=db
/// password=…`.
bool is_in_connection_string(std::string_view before, std::string_view after) {
  constexpr std::size_t reach = 256;
  static const RE2 earlier{
      R"((?i)\b(server|host|data source|database|dbname|user|user id|username|uid|dsn|driver)=[^\n]*(; *|[^,( \n] +)$)"};
  static const RE2 later{
      R"((?i)^(;[^\n]*| +)\b(server|host|data source|database|dbname|user|user id|username|uid)=)"};
  before.remove_prefix(before.size() - std::min(before.size(), reach));
  after = after.substr(0, reach);
  return RE2::PartialMatch({before.data(), before.size()}, earlier) ||
         RE2::PartialMatch({after.data(), after.size()}, later);
}

/// The value that opens `text`, and what follows it.
std::pair<std::string_view, std::string_view> split_off_value(std::string_view text) {
  constexpr std::size_t longest_quoted = 256;
  // Not a quote that closes a text, as in `"password=" + word` or `href="?password=">`.
  if ((text.starts_with('"') || text.starts_with('\'')) && text.find_first_of(" +>,)") != 1)
    if (const auto end = text.substr(0, longest_quoted).find(text.front(), 1);
        end != std::string_view::npos)
      return {text.substr(1, end - 1), text.substr(end + 1)};
  const auto value = text.substr(0, text.find_first_of("&;,\"'<>() \t\r\n"));
  return {value, text.substr(value.size())};
}

/// Finds `NAME=VALUE`, as in a form, a URL or a connection string.
void find_pairs(std::string_view text, std::vector<std::string_view>& found) {
  for (auto at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    const auto name = name_ending_at(text, at);
    if (!may_name_credential(name))
      continue;
    const auto before = text.substr(0, at - name.size());
    const auto [value, after] = split_off_value(text.substr(at + 1));
    const bool is_short_name = equals_ignoring_case(name, "pwd");
    if (!is_credential(is_short_name ? "password" : name, value) || is_placeholder(value) ||
        is_flag(value))
      continue;
    // In source code, `password=password` names a variable, and a shell's `PWD` is a folder.
    const bool is_plainly_a_value = std::ranges::any_of(value, is_ascii_digit) ||
                                    before.ends_with('?') || before.ends_with('&') ||
                                    after.starts_with('&');
    if ((is_plainly_a_value && !(is_short_name && value.starts_with('/'))) ||
        is_in_connection_string(before, after))
      found.push_back(value);
    at += value.size();
  }
}

/// Finds `"NAME": "VALUE"` in JSON that was not parsed.
void find_json_members(std::string_view text, std::vector<std::string_view>& found) {
  const auto past_blanks = [](std::string_view rest) {
    return rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
  };
  for (auto at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 1)) {
    const auto colon = past_blanks(text.substr(at + 1));
    const auto quoted = colon.starts_with(':') ? past_blanks(colon.substr(1)) : "";
    if (!quoted.starts_with('"'))
      continue;
    if (const auto value = quoted.substr(1, quoted.find('"', 1) - 1);
        is_credential(name_ending_at(text, at), value))
      found.push_back(value);
  }
}

/// The part that may hold a user and a password, of the URL whose `://` is at `at`.
std::string_view authority_at(std::string_view text, std::size_t at) {
  constexpr std::size_t reach = 256;
  // Of a scheme such as `mongodb+srv`, only the last word is tested.
  static const RE2 database{
      "(?i)postgres(ql)?|mysql|mariadb|mssql|mongodb|srv|rediss?|amqps?|psycopg2?|pymysql"};
  static const RE2 with_password{R"(^([\w.-]*:\d*[^\d/?#,@"'<>\s][^@"'<>\s]*@))"};
  const auto scheme = name_ending_at(text, at);
  const auto rest = text.substr(at + 3);
  const auto authority = rest.substr(0, rest.find_first_of("/?#\"'<> \t\r\n"));
  // A database's password is often pasted unescaped, with a `/`, `?` or `#` in it. What follows
  // the colon is then no port.
  std::string unescaped;
  if (authority.find('@') == std::string_view::npos &&
      RE2::FullMatch({scheme.data(), scheme.size()}, database) &&
      RE2::PartialMatch({rest.data(), std::min(rest.size(), reach)}, with_password, &unescaped))
    return rest.substr(0, unescaped.size());
  return authority;
}

/// Finds the password of `scheme://user:password@host`.
void find_url_passwords(std::string_view text, std::vector<std::string_view>& found) {
  // In a table, a URL may be followed by a time or its own port, and then by a mail address.
  static const RE2 port_and_next_field{R"(\d{1,5}[,;|)\]].*)"};
  for (auto at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 1)) {
    const auto authority = authority_at(text, at);
    const auto colon = authority.find(':');
    const auto end = authority.rfind('@');
    if (end == std::string_view::npos || colon >= end || authority.find_first_of(",;|()[]") < colon)
      continue;
    if (const auto value = authority.substr(colon + 1, end - colon - 1);
        !value.empty() && !is_placeholder(value) && !is_stand_in(value) &&
        !RE2::FullMatch({value.data(), value.size()}, port_and_next_field))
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

/// The results point into `text`.
std::vector<std::string_view> credentials_in(std::string_view text) {
  constexpr std::string_view shortest_pair = "secret=1";
  std::vector<std::string_view> found;
  if (text.size() >= shortest_pair.size()) {
    spend_work(4 * text.size());
    find_pairs(text, found);
    find_json_members(text, found);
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
  constexpr std::uint64_t work_for_value = 30;
  spend_work(work_for_value);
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
