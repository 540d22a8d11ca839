#include "runtime/base/text.hpp"
#include "runtime/expression/filter_node.hpp"
#include "runtime/expression/folding.hpp"
#include "runtime/expression/patterns.hpp"
#include "runtime/expression/reader.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

namespace reeve {
namespace {

using node = filter::node;
using operation = node::operation;

constexpr std::size_t max_nesting = 64;
constexpr std::size_t max_tests = 1'000;
/// In RE2's instructions, over all patterns of one filter.
constexpr int max_pattern_size = 100'000;

struct operator_spelling {
  std::string_view text;
  operation kind;
};

constexpr auto operators = std::to_array<operator_spelling>({
    {"==", operation::equal},
    {"!=", operation::not_equal},
    {"<=", operation::at_most},
    {">=", operation::at_least},
    {"<", operation::less},
    {">", operation::greater},
    {"exists", operation::exists},
    {"contains", operation::contains},
    {"starts_with", operation::starts_with},
    {"ends_with", operation::ends_with},
    {"matches", operation::matches},
    {"in", operation::in},
});

/// What other languages write, and what to write here.
struct foreign_symbol {
  std::string_view text;
  std::string_view ours;
};

constexpr auto foreign_operators = std::to_array<foreign_symbol>(
    {{"===", "=="}, {"!==", "!="}, {"<>", "!="}, {"=~", "matches"}, {"=>", ">="}, {"=<", "<="}});
constexpr auto foreign_joiners = std::to_array<foreign_symbol>({{"&&", "and"}, {"||", "or"}});

/// What the operator takes, if `literal` is not that.
std::optional<std::string_view> unmet_need(operation kind, const json::value& literal) {
  const auto unless = [](bool met, std::string_view need) {
    return met ? std::nullopt : std::optional{need};
  };
  switch (kind) {
  case operation::in:
    return unless(literal.is_array(), R"(a list such as ["a", "b"])");
  case operation::starts_with:
  case operation::ends_with:
  case operation::matches:
    return unless(is_text(literal), "text in quotes");
  case operation::equal:
  case operation::not_equal:
  case operation::contains:
    return unless(literal.is_primitive(), "one literal (use `in` for a choice of several)");
  default:
    return unless(is_text(literal) || is_number(literal), "a number or text");
  }
}

/// Recursive descent: `or` binds loosest, then `and`, then `not`.
class filter_parser {
public:
  explicit filter_parser(std::string_view source) : reader_(source) {}

  result<node> parse() {
    if (reader_.rest().empty())
      return fault{"the filter is empty; write a test such as action == \"opened\""};
    auto root = read_any_of(0);
    if (!reader_.rest().empty())
      refuse_continuation("the end of the filter");
    if (const auto& failure = reader_.failure())
      return *failure;
    return root;
  }

private:
  using part_reader = node (filter_parser::*)(std::size_t);

  node read_joined(operation kind, std::string_view word, part_reader part, std::size_t depth) {
    node joined;
    joined.kind = kind;
    do {
      joined.children.push_back((this->*part)(depth));
    } while (reader_.take_word(word));
    if (joined.children.size() == 1)
      return std::move(joined.children.front());
    return joined;
  }

  node read_any_of(std::size_t depth) {
    return read_joined(operation::any_of, "or", &filter_parser::read_all_of, depth);
  }

  node read_all_of(std::size_t depth) {
    return read_joined(operation::all_of, "and", &filter_parser::read_operand, depth);
  }

  node read_operand(std::size_t depth) {
    if (depth > max_nesting)
      reader_.fail(fmt::format("the filter nests deeper than the limit of {}", max_nesting));
    node operand;
    if (reader_.take_word("not")) {
      operand.kind = operation::negation;
      operand.children.push_back(read_operand(depth + 1));
      return operand;
    }
    if (reader_.take("(")) {
      operand = read_any_of(depth + 1);
      if (!reader_.take(")"))
        refuse_continuation("`)`");
      return operand;
    }
    if (++tests_ > max_tests)
      reader_.fail(fmt::format("the filter has more than the limit of {} tests", max_tests));
    if (reader_.take_word("false"))
      operand.kind = operation::any_of;
    else if (!reader_.take_word("true"))
      operand = read_test();
    return operand;
  }

  node read_test() {
    const auto start = reader_.rest();
    if (start.starts_with("{{") || start.starts_with("${{"))
      reader_.fail("a filter is not a template: write it without `{{ }}`, as in total > 5");
    else if (start.starts_with('!'))
      reader_.fail("write `not` in place of `!`");
    else if (reader_.at_string())
      reader_.fail("a test starts with a path, not with text in quotes; write it as in "
                   "action == \"opened\", and an odd key as [\"odd key\"]");
    node test;
    test.subject = reader_.read_path();
    const auto spelling = read_operator(test.subject);
    test.kind = spelling.kind;
    if (test.kind != operation::exists)
      read_right_side(test, spelling.text);
    test.source = shorten(trim(start.substr(0, start.size() - reader_.rest().size())), 120);
    return test;
  }

  operator_spelling read_operator(const path& subject) {
    refuse_foreign(foreign_operators);
    for (const auto& each : operators)
      if (is_ascii_letter(each.text.front()) ? reader_.take_word(each.text)
                                             : reader_.take(each.text))
        return each;
    reader_.fail(describe_bad_operator(shorten(subject.to_string(), 60)));
    return operators.front();
  }

  std::string describe_bad_operator(std::string_view subject) {
    const auto found = reader_.describe_next();
    if (reader_.take("="))
      return "write `==` in place of `=`";
    if (reader_.take_word("not"))
      return fmt::format("`not` goes before the whole test, as in not ({} in [1, 2])", subject);
    if (reader_.rest().empty() || reader_.take(")") || reader_.take_word("and") ||
        reader_.take_word("or"))
      return fmt::format("`{0}` needs an operator, as in `{0} == true` or `{0} exists`", subject);
    std::array<std::string_view, operators.size()> names;
    std::ranges::transform(operators, names.begin(), &operator_spelling::text);
    if (const auto close = closest_word(reader_.read_name(), names))
      return fmt::format("unknown operator {}; did you mean `{}`?", found, *close);
    return fmt::format("expected an operator after `{}`, but found {}; the operators are exists, "
                       "==, !=, <, <=, >, >=, contains, starts_with, ends_with, matches and in",
                       subject, found);
  }

  void read_right_side(node& test, std::string_view spelling) {
    if (test.kind == operation::in && !reader_.rest().starts_with('['))
      reader_.fail(fmt::format(R"(`in` takes a list of literals such as ["a", "b"], but found {})",
                               reader_.describe_next()));
    test.literal = reader_.read_literal();
    test.folded = std::make_shared<const folded_pattern>();
    if (const auto need = unmet_need(test.kind, test.literal))
      reader_.fail(
          fmt::format("`{}` takes {}, not {}", spelling, *need, describe_type(test.literal)));
    if (test.kind == operation::matches && !reader_.failure())
      test.pattern = compile(to_display(test.literal));
  }

  shared_pattern compile(const std::string& text) {
    auto pattern = compile_pattern(text);
    if (!pattern) {
      reader_.fail(fmt::format("`{}` is not a valid RE2 pattern: {}", shorten(text, 60),
                               shorten(pattern.error().message, 140)));
      return nullptr;
    }
    pattern_size_ += (*pattern)->ProgramSize();
    if (pattern_size_ > max_pattern_size)
      reader_.fail("the filter's patterns are too large; use fewer or smaller repeat counts");
    return *std::move(pattern);
  }

  void refuse_foreign(std::span<const foreign_symbol> symbols) {
    for (const auto& symbol : symbols)
      if (reader_.take(symbol.text))
        reader_.fail(fmt::format("write `{}` in place of `{}`", symbol.ours, symbol.text));
  }

  void refuse_continuation(std::string_view closing) {
    refuse_foreign(foreign_joiners);
    reader_.fail(
        fmt::format("expected `and`, `or` or {}, but found {}", closing, reader_.describe_next()));
  }

  expression_reader reader_;
  std::size_t tests_ = 0;
  int pattern_size_ = 0;
};

} // namespace

result<filter> filter::parse(std::string_view source) {
  auto root = filter_parser{source}.parse();
  if (!root)
    return root.error();
  filter parsed;
  parsed.root_ = std::make_shared<const node>(std::move(*root));
  return parsed;
}

} // namespace reeve
