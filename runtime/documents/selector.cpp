#include "runtime/documents/selector.hpp"

#include "runtime/base/text.hpp"
#include "runtime/documents/errors.hpp"
#include "runtime/formats/wording.hpp"

#include <re2/re2.h>

namespace reeve::documents {
namespace {

constexpr std::size_t longest_selector = 2000;
constexpr std::size_t deepest_selector = 8;

void append_code_point(std::string& text, std::uint32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((tail == 0 ? 0 : 0xFF80U >> tail) | code >> 6 * tail);
  for (int left = tail - 1; left >= 0; --left)
    text += static_cast<char>(0x80 | (code >> 6 * left & 0x3F));
}

class selector_reader {
public:
  explicit selector_reader(std::string_view text) : rest_(text) {}

  selector read_whole() {
    auto all = read_list();
    if (!rest_.empty())
      refuse_here("the end");
    return all;
  }

private:
  using kind = selector_test::kind;

  [[noreturn]] void refuse_here(std::string_view expected) const {
    refuse("expected {} {}", expected,
           rest_.empty() ? "at its end" : "at " + reading::quote(rest_));
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  /// Gives the next character if it is one of these, and otherwise zero.
  char take(std::string_view characters) {
    if (rest_.empty() || characters.find(rest_.front()) == std::string_view::npos)
      return 0;
    return std::exchange(rest_, rest_.substr(1)).front();
  }

  void expect(std::string_view character) {
    skip_blanks();
    if (take(character) == 0)
      refuse_here(reading::quote(character));
  }

  void read_character(std::string& into) {
    static const RE2 hexadecimal{R"(([[:xdigit:]]{1,6}) ?)"};
    if (take("\\") != 0) {
      re2::StringPiece after{rest_.data(), rest_.size()};
      if (std::uint32_t code = 0; RE2::Consume(&after, hexadecimal, RE2::Hex(&code))) {
        append_code_point(into, code);
        rest_ = {after.data(), after.size()};
        return;
      }
    }
    if (rest_.empty())
      refuse_here("a character");
    into += std::exchange(rest_, rest_.substr(1)).front();
  }

  [[nodiscard]] bool is_at_name() const {
    return !rest_.empty() && (reading::is_word(rest_.substr(0, 1), "-_\\") ||
                              static_cast<unsigned char>(rest_.front()) >= 0x80);
  }

  std::string read_name() {
    if (!is_at_name())
      refuse_here("a name");
    std::string name;
    while (is_at_name())
      read_character(name);
    return name;
  }

  std::string read_value() {
    skip_blanks();
    const char quote = take("\"'");
    if (quote == 0)
      return read_name();
    std::string value;
    while (take({&quote, 1}) == 0)
      read_character(value);
    return value;
  }

  selector_test read_attribute() {
    skip_blanks();
    selector_test test{.what = kind::attribute, .name = to_lower(read_name())};
    skip_blanks();
    test.comparison = take("=~|^$*");
    if (test.comparison != 0) {
      if (test.comparison != '=')
        expect("=");
      test.value = read_value();
      skip_blanks();
      test.ignores_case = take("iI") != 0;
    }
    expect("]");
    return test;
  }

  void read_formula(selector_test& test) {
    static const RE2 formula{R"(([+-]?)(\d{0,9})n\s*(?:([+-])\s*(\d{1,9}))?|\+?(\d{1,9}))"};
    const auto written = rest_.substr(0, rest_.find(')'));
    auto text = to_lower(trim(written));
    text = text == "odd" ? "2n+1" : text == "even" ? "2n" : text;
    std::string sign;
    std::string every;
    std::string offset_sign;
    std::string offset;
    std::string only;
    if (!RE2::FullMatch(text, formula, &sign, &every, &offset_sign, &offset, &only))
      refuse_here("a position such as `2`, `odd` or `3n+1`");
    rest_.remove_prefix(written.size());
    test.every = only.empty() ? std::stoll(sign + (every.empty() ? "1" : every)) : 0;
    test.offset = std::stoll(offset_sign + "0" + offset + only);
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than `deepest_selector`.
  void read_pseudo_class(std::vector<selector_test>& tests) {
    static const RE2 position{"(first|last|only|nth|nth-last)-(child|of-type)"};
    if (rest_.starts_with(':'))
      refuse("`::` selects no element; to get an attribute, write `{{css: …, attribute: NAME}}`");
    const auto name = to_lower(read_name());
    auto& test = tests.emplace_back();
    std::string which;
    std::string among;
    if (RE2::FullMatch(name, position, &which, &among)) {
      test = {.what = kind::position,
              .counts_from_end = which.ends_with("last"),
              .counts_own_type = among == "of-type"};
      if (which.starts_with("nth")) {
        expect("(");
        read_formula(test);
        expect(")");
      } else if (which == "only") {
        tests.push_back(
            {.what = kind::position, .counts_from_end = true, .counts_own_type = among != "child"});
      }
    } else if (name == "is" || name == "where" || name == "not" || name == "has") {
      expect("(");
      test.what = name == "not" ? kind::none_of : name == "has" ? kind::has : kind::any_of;
      test.inner = read_list();
      expect(")");
    } else if (name == "contains") {
      expect("(");
      test = {.what = kind::contains, .value = read_value()};
      expect(")");
    } else if (name == "empty" || name == "root" || name == "scope") {
      test.what = name == "empty" ? kind::empty : name == "root" ? kind::root : kind::origin;
    } else {
      refuse("{} is not supported", reading::quote(":" + name));
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  std::vector<selector_test> read_tests() {
    std::vector<selector_test> tests;
    const bool takes_any = take("*") != 0;
    if (!takes_any && is_at_name())
      tests.push_back({.name = to_lower(read_name())});
    while (const char mark = take("#.[:")) {
      if (mark == ':')
        read_pseudo_class(tests);
      else if (mark == '[')
        tests.push_back(read_attribute());
      else
        tests.push_back({.what = kind::attribute,
                         .name = mark == '#' ? "id" : "class",
                         .value = read_name(),
                         .comparison = mark == '#' ? '=' : '~'});
    }
    if (tests.empty() && !takes_any)
      refuse_here("a tag, `.class`, `#id` or `[attribute]`");
    return tests;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  selector read_list() {
    if (++depth_ > deepest_selector)
      refuse("it nests more than {} levels deep", deepest_selector);
    selector all;
    do {
      auto& chain = all.emplace_back();
      skip_blanks();
      bool follows_blank = false;
      do {
        char combinator = take(">+~");
        if (combinator == 0 && !chain.empty() && !follows_blank)
          refuse_here("a space, `>`, `+`, `~` or `,`");
        if (combinator == 0 && !chain.empty())
          combinator = ' ';
        skip_blanks();
        chain.push_back({combinator, read_tests()});
        const auto before = rest_.size();
        skip_blanks();
        follows_blank = rest_.size() < before;
      } while (!rest_.empty() && rest_.front() != ',' && rest_.front() != ')');
    } while (take(",") != 0);
    --depth_;
    return all;
  }

  std::string_view rest_;
  std::size_t depth_ = 0;
};

} // namespace

result<selector> parse_selector(std::string_view text) {
  if (text.size() > longest_selector)
    return fault{fmt::format("a CSS selector may have {} characters at most", longest_selector)};
  try {
    return selector_reader{text}.read_whole();
  } catch (const document_error& error) {
    return fault{fmt::format("this is no CSS selector that Reeve can use: {}", error.what())};
  }
}

} // namespace reeve::documents
