#include "runtime/expression/script_scan.hpp"

#include "runtime/base/text.hpp"
#include "runtime/base/work.hpp"

#include <algorithm>
#include <array>

namespace reeve {
namespace {

struct js_token {
  enum class kind : std::uint8_t { name, quoted, other_value, mark };

  kind what = kind::mark;
  std::string_view text; ///< Without its quotes.

  [[nodiscard]] bool is(std::string_view mark) const { return what == kind::mark && text == mark; }
  [[nodiscard]] bool is_dot() const { return is(".") || is("?."); }
};

bool is_in_js_name(char character) {
  return is_ascii_letter(character) || is_ascii_digit(character) || character == '_' ||
         character == '$';
}

/// Splits JavaScript just far enough to tell code from strings, comments and patterns.
class js_lexer {
public:
  /// `in_hole` makes it stop at the `}}` that closes a template's hole.
  js_lexer(std::string_view source, bool in_hole) : source_(source), in_hole_(in_hole) {
    while (at_ < source_.size() && !is_at_closing())
      read_next();
    spend_work(20 * at_);
  }

  std::vector<js_token> tokens;
  bool is_unsure = false; ///< It may have taken code for a string, or missed a name.

  [[nodiscard]] std::optional<std::size_t> closing() const {
    return is_at_closing() ? std::optional{at_} : std::nullopt;
  }

private:
  [[nodiscard]] std::string_view rest() const { return source_.substr(at_); }
  [[nodiscard]] bool is_at_closing() const {
    return in_hole_ && open_.empty() && rest().starts_with("}}");
  }

  void take(js_token::kind what, std::size_t length) {
    tokens.push_back({what, rest().substr(0, length)});
    at_ += tokens.back().text.size();
  }

  void read_next() {
    const char first = source_[at_];
    if (first == ' ' || first == '\t' || first == '\n' || first == '\r')
      ++at_;
    else if (is_in_js_name(first))
      take(is_ascii_digit(first) ? js_token::kind::other_value : js_token::kind::name,
           static_cast<std::size_t>(std::ranges::find_if_not(rest(), is_in_js_name) -
                                    rest().begin()));
    else if (first == '"' || first == '\'')
      read_string(first);
    else if (first == '`' || (first == '}' && open_.ends_with('`')))
      read_template_text();
    else if (first == '/')
      read_slash();
    else
      read_mark(first);
  }

  void read_mark(char first) {
    if (first == '{')
      open_ += first;
    else if (first == '}' && !open_.empty())
      open_.pop_back();
    // A name may be spelt with escapes, and other blanks than ours may stand in a path.
    is_unsure |= first == '\\';
    for (const std::string_view mark : {"...", "?.", "??", "||", "++", "--"})
      if (rest().starts_with(mark))
        return take(js_token::kind::mark, mark.size());
    take(js_token::kind::mark, 1);
  }

  /// Where the string or pattern that begins here has its last character. None if that is not on
  /// this line.
  [[nodiscard]] std::optional<std::size_t> end_of_literal(char closer) const {
    bool in_class = false;
    for (auto end = at_ + 1; end < source_.size() && source_[end] != '\n'; ++end) {
      const char next = source_[end];
      if (next == '\\')
        ++end;
      else if (next == closer && !in_class)
        return end;
      else if (closer == '/' && (next == '[' || next == ']'))
        in_class = next == '[';
    }
    return std::nullopt;
  }

  void read_string(char quote) {
    const auto end = end_of_literal(quote);
    is_unsure |= !end;
    if (!end)
      return take(js_token::kind::mark, 1);
    tokens.push_back({js_token::kind::quoted, source_.substr(at_ + 1, *end - at_ - 1)});
    at_ = *end + 1;
  }

  /// From a backtick, or from the end of a `${ }`, up to the next of either.
  void read_template_text() {
    if (source_[at_++] == '}')
      open_.pop_back();
    while (at_ < source_.size() && source_[at_] != '`' && !rest().starts_with("${"))
      at_ = std::min(at_ + (source_[at_] == '\\' ? 2 : 1), source_.size());
    if (!rest().starts_with("${"))
      return take(js_token::kind::other_value, 1);
    open_ += '`';
    take(js_token::kind::mark, 2);
  }

  [[nodiscard]] bool follows_value() const {
    constexpr std::array<std::string_view, 12> keywords{"return", "typeof", "in",    "of",
                                                        "case",   "else",   "do",    "void",
                                                        "delete", "throw",  "await", "yield"};
    if (tokens.empty())
      return false;
    const auto& last = tokens.back();
    if (last.what == js_token::kind::name)
      return std::ranges::count(keywords, last.text) == 0 ||
             (tokens.size() > 1 && tokens[tokens.size() - 2].is_dot());
    return last.what != js_token::kind::mark || last.is(")") || last.is("]") || last.is("}") ||
           last.is("++") || last.is("--") || static_cast<unsigned char>(last.text.front()) >= 0x80;
  }

  void read_slash() {
    if (rest().starts_with("//")) {
      while (at_ < source_.size() && source_[at_] != '\n' && !is_at_closing())
        ++at_;
    } else if (rest().starts_with("/*")) {
      const auto end = source_.find("*/", at_ + 2);
      at_ = end == std::string_view::npos ? source_.size() : end + 2;
    } else {
      read_division_or_pattern();
    }
  }

  void read_division_or_pattern() {
    const auto end = end_of_literal('/');
    if (!end)
      return take(js_token::kind::mark, 1);
    const auto length = *end - at_ + 1;
    // After these, only a parser can tell which it is, and a wrong guess could hide a read.
    if (!follows_value()) {
      is_unsure |= follows({"of", "await", "yield"});
      return take(js_token::kind::other_value, length);
    }
    is_unsure |= follows({")", "}"}) &&
                 rest().substr(0, length).find_first_of("'\"`") != std::string_view::npos;
    take(js_token::kind::mark, 1);
  }

  [[nodiscard]] bool follows(std::initializer_list<std::string_view> texts) const {
    return !tokens.empty() && std::ranges::count(texts, tokens.back().text) > 0;
  }

  std::string_view source_;
  bool in_hole_;
  std::size_t at_ = 0;
  std::string open_; ///< `{` for each open brace, and a backtick for each open `${`.
};

using js_tokens = std::span<const js_token>;

bool opens_with(js_tokens tokens, std::string_view mark) {
  return !tokens.empty() && tokens.front().is(mark);
}

/// Takes `.name`, `?.name` or `["name"]` from the front of `tokens`.
std::optional<std::string_view> take_member(js_tokens& tokens) {
  auto rest = tokens;
  const bool has_dot = !rest.empty() && rest.front().is_dot();
  rest = rest.subspan(has_dot ? 1 : 0);
  if (has_dot && !rest.empty() && rest[0].what == js_token::kind::name) {
    // The name goes on with letters that are not ASCII.
    if (rest.size() > 1 && rest[1].what == js_token::kind::mark &&
        static_cast<unsigned char>(rest[1].text.front()) >= 0x80)
      return std::nullopt;
    tokens = rest.subspan(1);
    return rest[0].text;
  }
  if (rest.size() < 3 || !rest[0].is("[") || rest[1].what != js_token::kind::quoted ||
      !rest[2].is("]") || rest[1].text.find('\\') != std::string_view::npos)
    return std::nullopt;
  tokens = rest.subspan(3);
  return rest[1].text;
}

bool leads_to_data(js_tokens before) {
  if (before.empty())
    return false;
  const auto& last = before.back();
  const bool is_assignment =
      last.is("=") && before.size() > 1 &&
      (before[before.size() - 2].what == js_token::kind::name ||
       before[before.size() - 2].is("}") || before[before.size() - 2].is("]"));
  return is_assignment || last.is("...") ||
         (last.what == js_token::kind::name && (last.text == "of" || last.text == "in"));
}

/// `tokens` begin with the variable.
script_mention mention_at(js_tokens before, js_tokens tokens) {
  script_mention found{{{std::string{tokens.front().text}}}};
  tokens = tokens.subspan(1);
  while (const auto name = take_member(tokens))
    found.read.segments.emplace_back(std::string{*name});
  found.has_fallback = opens_with(tokens, "??") || opens_with(tokens, "||");
  // A method gets the whole of what it is called on.
  if (opens_with(tokens.subspan(opens_with(tokens, "?.") ? 1 : 0), "(") &&
      found.read.segments.size() > 1)
    found.read.segments.pop_back();
  else
    found.is_data = opens_with(tokens, "[") || opens_with(tokens, "?.") ||
                    (leads_to_data(before) && !opens_with(tokens, "+"));
  return found;
}

bool is_member_or_key(js_tokens tokens, std::size_t at) {
  if (at == 0)
    return false;
  const auto& before = tokens[at - 1];
  return before.is_dot() ||
         ((before.is("{") || before.is(",")) && opens_with(tokens.subspan(at + 1), ":"));
}

bool is_declared(js_tokens tokens, std::size_t at) {
  constexpr std::array<std::string_view, 4> keywords{"const", "let", "var", "function"};
  return at > 0 && tokens[at - 1].what == js_token::kind::name &&
         std::ranges::count(keywords, tokens[at - 1].text) > 0;
}

} // namespace

std::optional<std::size_t> length_of_expression(std::string_view text) {
  return js_lexer{text, true}.closing();
}

script_outline outline_of(std::string_view source, std::span<const std::string_view> variables) {
  const js_lexer lexer{source, false};
  const js_tokens tokens{lexer.tokens};
  script_outline outline;
  bool is_unsure = lexer.is_unsure;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto name = tokens[at].text;
    if (tokens[at].what != js_token::kind::name)
      continue;
    outline.may_read_clock |= name == "Date";
    if (at > 0 && tokens[at - 1].is("|"))
      outline.piped_into.emplace_back(name);
    if (is_member_or_key(tokens, at))
      continue;
    is_unsure |= name == "eval" || name == "Function" || name == "globalThis";
    if (std::ranges::count(variables, name) == 0)
      continue;
    const auto after = tokens.subspan(at + 1);
    if (after.empty() || (!after.front().is_dot() && !after.front().is("[")))
      outline.alone.emplace_back(name);
    if (!is_declared(tokens, at))
      outline.mentions.push_back(mention_at(tokens.first(at), tokens.subspan(at)));
  }
  if (!is_unsure)
    return outline;
  outline.may_read_clock = true;
  for (const auto name : variables) {
    outline.mentions.push_back({{{std::string{name}}}});
    outline.alone.emplace_back(name);
  }
  return outline;
}

} // namespace reeve
