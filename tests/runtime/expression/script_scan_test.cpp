#include "runtime/expression/script_scan.hpp"

#include "actors/scripts/evaluator.hpp"
#include "runtime/base/digest.hpp"

#include <catch2/catch.hpp>

#include <random>

namespace reeve {
namespace {

constexpr std::array<std::string_view, 2> variables{"stimulus", "item"};

/// The paths that the outline has, with `?` after one that has a fallback.
std::string mentions_in(std::string_view source) {
  std::string listed;
  for (const auto& mention : outline_of(source, variables).mentions)
    listed += fmt::format("{}{}{}", listed.empty() ? "" : " ", mention.read.to_string(),
                          mention.has_fallback ? "?" : "");
  return listed;
}

const json::object& all_values() {
  static const auto values = parse_json(R"({
    "stimulus": {"a": 2, "b": 3, "c": 5, "odd key": 7, "größe": 11, "gr": 13, "list": [17, 19],
                 "deep": {"x": 23, "y": {"z": 29}}, "text": "it's", "return": 31},
    "item": {"a": 37, "b": 41, "stimulus": 43}})")
                                 ->as_object();
  return values;
}

/// Only the part of `all_values` that the outline says the script can reach.
json::object values_in_outline(std::string_view source) {
  json::value kept = json::object{};
  const json::value whole = all_values();
  for (const auto& mention : outline_of(source, variables).mentions) {
    const auto* from = &whole;
    auto* to = &kept;
    for (std::size_t depth = 0; from != nullptr; ++depth) {
      if (depth == mention.read.segments.size() || !from->is_object()) {
        *to = *from;
        break;
      }
      auto& members = to->is_object() ? to->get_object() : to->emplace_object();
      from = member(*from, mention.read.name_at(depth));
      to = from != nullptr ? &members[mention.read.name_at(depth)] : nullptr;
    }
  }
  return kept.as_object();
}

/// The result as JSON, or else the error.
std::string evaluate_over(const json::object& values, script::form form,
                          const std::string& source) {
  static scripts::evaluator shared;
  const auto digest = sha256(static_cast<char>(form) + source);
  script_job job{.tasks = {{.code = std::make_shared<script>(script{form, source, digest}),
                            .cpu_limit = std::chrono::minutes{1}}},
                 .needed = 1};
  for (const auto& entry : values) {
    const auto text = std::make_shared<std::string>(to_json(entry.value()));
    job.tasks.front().inputs.push_back(job.inputs.size());
    job.inputs.push_back({.place = {std::string{entry.key()}}, .json = *text, .owner = text});
  }
  const auto result = shared.evaluate(job, sha256("seed"))->at(0);
  return result.ended == script_result::ending::value ? result.json : "error: " + result.message;
}

void check_outline_is_enough(script::form form, const std::string& source) {
  CAPTURE(source, mentions_in(source));
  const auto whole = evaluate_over(all_values(), form, source);
  REQUIRE_THAT(whole, !Catch::StartsWith("error"));
  CHECK(evaluate_over(values_in_outline(source), form, source) == whole);
}

/// Gives a number, and is full of what could be taken for the start of a string or a comment.
// NOLINTNEXTLINE(misc-no-recursion): as deep as `depth`.
std::string random_expression(std::mt19937& random, int depth) {
  static const std::vector<std::string> leaves{"stimulus.a",
                                               "stimulus?.b",
                                               "stimulus . c",
                                               "stimulus['odd key']",
                                               "stimulus.größe",
                                               "stimulus.list[1]",
                                               "stimulus.deep.x",
                                               "stimulus[\"deep\"]?.y.z",
                                               "stimulus.return",
                                               "stimulus.text.length",
                                               "stimulus/* ' */.deep\n.x",
                                               "stimulus.list.at(0)",
                                               "item.a",
                                               "item.stimulus",
                                               "item?.['b']",
                                               "item['a' + '']",
                                               "Object.keys(stimulus.deep).length",
                                               "(stimulus.none ?? 1)",
                                               "Math.max(...stimulus.list)",
                                               "({item}).item.b",
                                               "4",
                                               "0.5",
                                               "Number(stimulus.deep.hasOwnProperty('y'))",
                                               "'}}'.length",
                                               "\"'\".length"};
  static const std::vector<std::string> frames{
      "@ + @",
      "@ / @ / @",
      "(@) / @",
      "[@][0] / @",
      "(@ > 9 ? @ : @)",
      "({a: {b: @}}).a.b",
      "({item: @, stimulus: @}).item",
      "`${@}}}`.length",
      "`'${`\"${@}`}\\``.length",
      "`${({a: @}).a}`.length / @",
      "'\\''.length * @ * '\\\\'.length",
      "\"//\".length * @",
      "'/*'.length * @ * '*/'.length",
      "/* \" }} */ @ /* \" */",
      "@ // it's `\n + @",
      "/'/.source.length * @ * /'/.source.length",
      "/[/\"]}}/.source.length * @",
      "/\\/`/.source.length * @",
      "(() => { return /\"/.test('') + @ + /\"/.test(''); })()",
      "(() => { let n = 1; return n++ / @ / 2; })()",
      "(typeof /'/).length * @ * (typeof /'/).length"};
  if (depth == 0 || random() % 5 == 0)
    return leaves[random() % leaves.size()];
  std::string made;
  for (const char next : frames[random() % frames.size()])
    made += next == '@' ? random_expression(random, depth - 1) : std::string{next};
  return made;
}

} // namespace

TEST_CASE("an expression ends at the first }} outside its braces and strings", "[scripts]") {
  for (const std::string expression :
       {"", " a ", "{a: {b: 1}} ", "{a: 1}", "'}}'", R"("\"}}")", "`}}`", "`${{a: 1}.a}}}`",
        "`${`${a}`}`", "/}}/.test(a)", "/[/]}}/", "a / b", "a /* }} */", "a // it's", "a\n+ b"}) {
    CAPTURE(expression);
    CHECK(length_of_expression(expression + "}} and / ' }}") == expression.size());
  }
  for (const auto* open : {"a", "a }", "{a: 1 }}", "`a }}", "`${a }}", "a /* }}", "'}}'"}) {
    CAPTURE(open);
    CHECK_FALSE(length_of_expression(open));
  }
}

TEST_CASE("an outline has the members that are written out, and no more", "[scripts]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"stimulus.a.b + item", "stimulus.a.b item"},
      {"stimulus?.a?.['b c'][0].d", R"(stimulus.a["b c"])"},
      {"stimulus.rows.map(f)", "stimulus.rows"},
      {"stimulus.rows.map?.(f)", "stimulus.rows"},
      {"stimulus[name].a", "stimulus"},
      {"stimulus.a ?? item.b || item.c", "stimulus.a? item.b? item.c"},
      {"`stimulus.a ${item.b}`", "item.b"},
      {"(stimulus.a + 1) / item.b", "stimulus.a item.b"},
      {"'stimulus.a' /* item */ + /item/ // item", ""},
      {"other.stimulus + {item: 1, stimulus: 2} + items", ""},
      {"const item = 1", ""}};
  for (const auto& [source, expected] : cases) {
    CAPTURE(source);
    CHECK(mentions_in(source) == expected);
  }
  CHECK(outline_of("f(item, stimulus.a)", variables).alone == std::vector<std::string>{"item"});
  CHECK(outline_of("Date.now()", variables).may_read_clock);
  CHECK_FALSE(outline_of("'Date'", variables).may_read_clock);
}

TEST_CASE("a script that cannot be followed gets every variable whole", "[scripts]") {
  for (const auto* source :
       {"eval('a')", "Function('a')()", "globalThis['it' + 'em']", "\\u0069tem.a", "'open"}) {
    CAPTURE(source);
    CHECK(mentions_in(source) == "stimulus item");
    CHECK(outline_of(source, variables).may_read_clock);
  }
}

TEST_CASE("a slash that may be a division or a pattern hides no read", "[scripts]") {
  for (const auto* body : {"let n = 0; if (item.a) /'/.test(stimulus.text) && /'/.test(\"'\" + "
                           "\"'\") && n++; return n;",
                           "let n = 0; {} /\"/.test(n = stimulus.a) || /\"/.test(n); return n;",
                           "const of = 8; return of / stimulus.a / 2;"})
    check_outline_is_enough(script::form::body, body);
}

TEST_CASE("a random expression ends where it should, and reads only its outline", "[scripts]") {
  std::mt19937 random{17}; // NOLINT(cert-msc*): the same expressions every time.
  std::size_t narrowed = 0;
  constexpr std::size_t rounds = 500;
  for (std::size_t round = 0; round < rounds; ++round) {
    const auto source = random_expression(random, 3);
    check_outline_is_enough(script::form::expression, source);
    CAPTURE(source);
    CHECK(length_of_expression(source + " }} ' \" ` / }}") == source.size() + 1);
    narrowed += values_in_outline(source) != all_values() ? 1 : 0;
  }
  // An outline that always gave up would pass the rest.
  CHECK(narrowed > rounds / 2);
}

} // namespace reeve
