#include "actors/scripts/evaluator.hpp"
#include "tests/actors/scripts/support.hpp"
#include "tests/support/launcher.hpp"

#include <catch2/catch.hpp>

namespace reeve::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using table = std::initializer_list<std::pair<std::string, std::string>>;
using texts = std::vector<std::string>;

script_results evaluate(const script_job& job, std::string_view seed = "seed") {
  static scripts::evaluator shared;
  return shared.evaluate(job, seed);
}

script_result result_of(const std::string& source, std::string stimulus = "null") {
  return evaluate(job_of({task_of(source, {0})}, {input_of({"stimulus"}, std::move(stimulus))}))
      ->at(0);
}

void check_values(table cases, const std::string& stimulus = "null") {
  for (const auto& [source, json] : cases) {
    CAPTURE(source);
    CHECK(shown(result_of(source, stimulus)) == json);
  }
}

void check_failures(table cases) {
  for (const auto& [source, part] : cases) {
    CAPTURE(source);
    const auto result = result_of(source);
    CHECK(result.ended != script_result::ending::value);
    CHECK_THAT(shown(result), Contains(part));
  }
}

/// Building needs Node.js, so it is at hand.
std::string printed_by_node(const std::string& expression) {
  const char* path = std::getenv("PATH");
  REQUIRE(path != nullptr);
  const auto input = memory_file(expression);
  auto output = make_pipe();
  const auto node = shared_launcher().launch(
      {.command = {"node", "--print"},
       .environment = {{"PATH", path}},
       .descriptors = {input.get(), output.theirs.get(), output.theirs.get()}},
      {});
  REQUIRE(node);
  output.theirs = {};
  return read_all(output.ours.get()).value_or("");
}

TEST_CASE("a script is a function's body or one expression", "[scripts]") {
  check_values(
      {{"=1 +\n 2 // three", "3"},
       {"={a: '}é😀'}", R"({"a":"}é😀"})"},
       {"const stimulus = 1; let index = 2, date = 3; return stimulus + index + date", "6"},
       {"=typeof item", R"("undefined")"},
       {"return await Promise.all([1, 2].map(async n => n * 2))", "[2,4]"},
       {"=Promise.resolve(1).then(n => n + 1)", "2"},
       {"try { await Promise.reject(1) } catch { return 'caught' }", R"("caught")"},
       {"=[typeof setTimeout, typeof fetch, typeof require, typeof std, typeof os, "
        "typeof host, typeof module].every(kind => kind === 'undefined')",
        "true"}});
}

TEST_CASE("a script's errors name their line", "[scripts]") {
  check_failures({
      {"const a = {};\n\nreturn a.b.x", "error in line 3: TypeError: cannot read property 'x' of"},
      {"function f() {\n  throw new RangeError('no');\n}\nf()", "line 2: RangeError: no"},
      {"\nreturn new Decimal('x')", "line 2: Error: [DecimalError] Invalid argument: x"},
      {"let a;\nlet a;\nreturn 1", "line 2: SyntaxError"},
      {"if (true) {\n  return 1\n", "line 2: SyntaxError: the script ends with a bracket"},
      {"=\nitem", "line 2: ReferenceError: 'item' is not defined"},
      {"const a = {};\nconst {b} = a.c", "line 0: TypeError: cannot destructure"},
      {"sloppy = 1; return 1", "ReferenceError"},
      {"throw 'text'", R"(the script threw "text")"},
      {"throw {get a() { throw 1 }}", "cannot be shown"},
      {"[1].forEach(async () => {\n  throw new Error('lost') }); return 1", "line 2: Error: lost"},
      {"await new Promise(() => {})", "nothing will resolve"},
      {"=import('os')", "could not load module"},
      {"1 + 1", "has no `return`"},
  });
}

TEST_CASE("text that closes the function around it is a syntax error", "[scripts]") {
  for (const std::string source :
       {"=1), (2", "=1)}; {(2", "=} evil {", "=", "=1; 2", "=...[1]", "=1 /*", "} evil {",
        "}; for (;;); {", "return 1 } function other() {", "return 1 } function $script() {",
        "}}{{", "}, function () {"}) {
    CAPTURE(source);
    auto job = job_of({task_of(source)});
    job.only_compiles = true;
    CHECK_THAT(shown(evaluate(job)->at(0)), StartsWith("error in line 1: SyntaxError"));
  }
  auto sound = job_of({task_of("for (;;);"), task_of("=missing.name")});
  sound.only_compiles = true;
  CHECK(shown(evaluate(sound)) == texts{"", ""});
}

TEST_CASE("values pass through a script unchanged", "[scripts]") {
  for (const std::string json :
       {"9007199254740993", "-123456789012345678901234567890", "0.1234567890123456789012",
        "0.30000000000000004", "1e+400", "1e-400", "1e+21", "[[],{},null,true,false,-1.5]",
        R"({"__proto__":{"a":1},"":2,"é":3,"Ã©":4})", R"("a\"\\\n\u0000😀")"}) {
    CHECK(shown(result_of("=stimulus", json)) == json);
    CHECK(shown(result_of("=structuredClone([stimulus])", json)) == "[" + json + "]");
  }
  check_values(
      {{"=Object.values(stimulus).map(value => typeof value)",
        R"(["number","bigint","object","number","string"])"},
       {"=[stimulus.long + 1, stimulus.price, stimulus.text]",
        R"([1.1234567890123457,19.9,"😀é"])"},
       {"=JSON.stringify([stimulus.big, stimulus.long])",
        R"("[9007199254740992,0.1234567890123456789012]")"},
       {"=JSON.stringify([1n], (key, value) => typeof value === 'bigint' ? 'big' : value)",
        R"("[\"big\"]")"}},
      R"({"safe": 9007199254740991, "big": 9007199254740992, "long": 0.1234567890123456789012,
          "price": 19.90, "text": "\ud83d\ude00\u00e9"})");
  check_values({{"=[-0, 1e-7, 2n ** 64n, '😀'.slice(0, 1)]",
                 "[0,0.0000001,18446744073709551616,\"\uFFFD\"]"},
                {"=JSON.stringify({id: 2n ** 64n})", R"("{\"id\":18446744073709551616}")"},
                {"=[new Date(0), {toJSON: () => 1}, new (class { a = 1 })]",
                 R"(["1970-01-01T00:00:00.000Z",1,{"a":1}])"}});
  CHECK_THAT(shown(result_of("=1", "[1,")), Contains("not valid JSON"));
}

TEST_CASE("a result that JSON cannot hold fails, and names the place", "[scripts]") {
  check_failures({
      {"=[0, 1, 2, {cents: undefined}]", "the result holds undefined at `[3].cents`"},
      {"=({'a b': {c: NaN}})", R"(NaN at `["a b"].c`)"},
      {"=stimulus?.a", "the result is undefined"},
      {"=[-1 / 0]", "-Infinity at `[0]`"},
      {"=[1, , 2]", "an empty place at `[1]`"},
      {"=[() => 1]", "a function"},
      {"=[Symbol()]", "a symbol"},
      {"=[new Map()]", "Object.fromEntries"},
      {"=[new Set()]", "[...set]"},
      {"=[/a/]", "a RegExp"},
      {"=[new TypeError()]", "an Error"},
      {"=[new Uint8Array(1)]", "a typed array"},
      {"=[[].keys()]", "an iterator"},
      {"=[Promise.resolve()]", "a Promise"},
      {"=[new Date('soon')]", "an invalid Date"},
      {"=[new Decimal(1).div(0)]", "a Decimal that is Infinity"},
      {"=({id: Number('12345678901234567890')})", "at `id`; past 2^53"},
      {"const a = {}; a.b = [a]; return a", "a cycle at `b[0]`"},
  });
}

TEST_CASE("Decimal is exact, and rounds half up", "[scripts]") {
  check_values(
      {{"=new Decimal('0.1').plus('0.2')", "0.3"},
       {"=new Decimal('12345678901234567890.12').times('1.000000000000000001')",
        "12345678901234567902.46567890123456789012"},
       {"=['2.5', '-2.5'].map(text => new Decimal(text).round())", "[3,-3]"},
       {"=`${new Decimal('1e-8')} ${new Decimal('1e22')}`",
        R"("0.00000001 10000000000000000000000")"},
       {"=[new Decimal(10) > new Decimal(9), new Decimal(1) + new Decimal(2)]", "[true,3]"}});
}

TEST_CASE("scripts have hashes, base64 and the time filters", "[scripts]") {
  check_values({
      {"=sha256('abc').slice(0, 16)", R"("ba7816bf8f01cfea")"},
      {"=[btoa('é'), atob(' 6Q '), btoa(unescape(encodeURIComponent('€')))]",
       R"(["6Q==","é","4oKs"])"},
      {"=[new Date(), Date.now(), new Date(2027, 6).getTimezoneOffset()]",
       R"(["2027-01-04T09:00:00.000Z",1799053200000,0])"},
      {"=add(new Date(), '-1h30m')", R"("2027-01-04T07:30:00Z")"},
      {"=start_of('2027-07-04T09:00:00Z', 'day', 'Europe/Dublin')", R"("2027-07-03T23:00:00Z")"},
      {R"(=date(1799053200, '"%H"\n%Z', 'Asia/Tokyo'))", R"("\"18\"\nJST")"},
      {"=unix(parse_time('04/01/2027', '%d/%m/%Y', undefined))", "1799020800"},
      {"=['2027-00-10', '0000-00-00 00:00:00'].map(Date.parse).map(String)", R"(["NaN","NaN"])"},
      {"class Day extends Date {}\nreturn [new Day('2027-01-04t09:00:00z'), new Day instanceof "
       "Day]",
       R"(["2027-01-04T09:00:00.000Z",true])"},
  });
  check_failures({{"=btoa('€')", "btoa(unescape(encodeURIComponent(text)))"},
                  {"=atob('a-b_')", "base64url"},
                  {"=sha256({})", "takes text"},
                  {"=date('soon', '%Y')", "`date` needs a time"},
                  {"=unix(Date.now())", "milliseconds"},
                  {"=add(new Date())", "as in add("},
                  {"=date(new Date(), '%Y', 'Dublin')", "did you mean `Europe/Dublin`"},
                  {R"(=JSON.parse('"C:\\Users"'))", "SyntaxError"}});
}

TEST_CASE("the common locale forms give what Node.js gives", "[scripts]") {
  // Only forms that every version of Node.js and its locale data agree on.
  const std::string all = R"js([
    (1234.5).toLocaleString("en-US", {style: "currency", currency: "USD"}),
    (-1234.5).toLocaleString("de-DE", {style: "currency", currency: "EUR"}),
    (1234.5).toLocaleString("en-US", {style: "currency", currency: "JPY"}),
    (1234.5).toLocaleString("en-US", {style: "currency", currency: "EUR", maximumFractionDigits: 0}),
    (1.005).toLocaleString("en-GB", {minimumFractionDigits: 2, maximumFractionDigits: 2}),
    (0.256).toLocaleString("en-US", {style: "percent"}),
    [1, 1234, 1234567].map(n => n.toLocaleString("en-US", {notation: "compact"})),
    (12345678901234567890n).toLocaleString("en-IN"),
    [1234.5, NaN].toLocaleString("de-DE"),
    new Intl.NumberFormat("pt-BR").format(1234567.891),
    new Date(1814659509000).toLocaleString("en-US", {timeZone: "America/New_York"}),
    new Date(1814659509000).toLocaleDateString("de-DE", {timeZone: "Europe/Berlin"}),
    new Date(1814659509000).toLocaleString("sv-SE", {timeZone: "Asia/Kolkata"}),
    new Date(1814659509000).toLocaleDateString("fr-FR", {timeZone: "UTC", dateStyle: "full"}),
    new Date(1814659509000).toLocaleTimeString("en-GB",
      {timeZone: "Europe/Dublin", hour: "2-digit", minute: "2-digit"}),
    Intl.DateTimeFormat("en-US", {timeZone: "UTC", month: "long", day: "numeric"}).format(0),
    ["b", "Z", "ä", "a", "A"].sort((a, b) => a.localeCompare(b)),
    ["ä", "z"].sort(new Intl.Collator("sv").compare),
    ["a10", "a9"].sort((a, b) => a.localeCompare(b, "en", {numeric: true})),
    "a".localeCompare("Á", "en", {sensitivity: "base"}),
    "i".toLocaleUpperCase("tr"), "I".toLocaleLowerCase("en"),
    [2.5, 1.005, -0.001].map(n => n.toFixed(2)), (2.5).toFixed(0),
    Array.from({length: 40}, (_, i) => i).sort((a, b) => a % 3 - b % 3),
    ["2027-01-04 09:00:00+01", "Jan 4, 2027 9:00 PM GMT", "Mon, 4 Jan 2027 09:00:00 EST"]
      .map(Date.parse),
  ])js";
  CHECK(shown(result_of("=" + all)) + "\n" ==
        printed_by_node("JSON.stringify(" + all + R"().replaceAll("\u202f", " "))"));
}

TEST_CASE("a locale form is right, or refused", "[scripts]") {
  check_values({
      {"=new Date().toLocaleString()", R"("1/4/2027, 9:00:00 AM")"},
      {"=new Date().toLocaleDateString('en-CA')", R"("2027-01-04")"},
      {"=new Date(0).toLocaleTimeString('en-US', {hour12: false})", R"("00:00:00")"},
      // ICU 72 still has Mexico's summer time, which ended in 2022.
      {"=new Date('2027-07-01T12:00Z').toLocaleTimeString('de', {timeZone: 'America/Mexico_City'})",
       R"("06:00:00")"},
      {"=new Decimal('12345678901234567890.125').toLocaleString('en')",
       R"("12,345,678,901,234,567,890.125")"},
  });
  check_failures({{"=(1).toLocaleString('xx')", "unknown locale `xx`"},
                  {"=(1).toLocaleString('en_US')", "unknown locale"},
                  {"=(1).toLocaleString({style: 'percent'})", "options come second"},
                  {"=(1).toLocaleString('en', {roundingIncrement: 5})", "is not supported"},
                  {"=(1).toLocaleString('en', {style: 'currency'})", "needs the option `currency`"},
                  {"=new Date().toLocaleString('en', {month: 'full'})", "use one of"},
                  {"=new Date().toLocaleString('en', {timeZone: 'Mars'})", "unknown time zone"},
                  {"=new Date('1500-01-01').toLocaleString()", "before 1583"},
                  {"='a'.localeCompare('b', 'en', {usage: 'search'})", "cannot be"}});
}

TEST_CASE("the console's lines are kept, within bounds", "[scripts]") {
  CHECK(result_of("console.log('%s has %d', 'a', 2, {b: [1n, undefined]}, new Set('c'));"
                  "const d = []; d.push(d); console.error(new Error('e'), d); throw 1")
            .logs == texts{R"(a has 2 {"b":[1,undefined]} Set ["c"])", "Error: e [[Circular]]"});
  const auto many = result_of("for (let i = 0; i < 1000; i++) console.info(i); return 1").logs;
  REQUIRE(many.size() == 101);
  CHECK(many.back() == "… 900 more lines were left out");
  const auto wide = result_of("for (let i = 0; i < 20; i++) console.warn('é'.repeat(1e5))").logs;
  CHECK(wide.size() < 12);
  CHECK(wide.front().size() <= scripts::log_line_bytes);
  CHECK_THAT(wide.front(), Contains("é… (the rest"));
}

TEST_CASE("random numbers follow from the seed and the draw", "[scripts]") {
  auto job = job_of(std::vector(3, task_of("=[uuid(), uuid(), Math.random()]")));
  job.tasks[2].draw = 1;
  const auto drawn = shown(evaluate(job));
  const std::string uuid =
      R"("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")";
  CHECK_THAT(drawn[0], Catch::Matches(fmt::format(R"(\[{0},{0},0\.\d+\])", uuid)));
  CHECK(drawn[0].substr(2, 36) != drawn[0].substr(41, 36));
  CHECK(drawn[0] == drawn[1]);
  CHECK(drawn[0] != drawn[2]);
  CHECK(shown(scripts::evaluator{}.evaluate(job, "seed")) == drawn);
  CHECK(shown(evaluate(job, "other"))[0] != drawn[0]);
}

TEST_CASE("nothing that a task leaves behind reaches another", "[scripts]") {
  const auto look = task_of("=[typeof left, [].left ?? 0, Decimal.precision, stimulus.length, "
                            "stimulus[0].id, item.length, JSON.stringify(1)]",
                            {0, 1});
  const auto spoil = task_of(
      "globalThis.left = Object.prototype.left = 1; Decimal.set({precision: 2}); "
      "JSON.stringify = null; stimulus.reverse().pop(); return [stimulus.length, item.length]",
      {0, 1});
  const auto rows = rows_of(500);
  const std::string clean = R"(["undefined",0,64,500,0,500,"1"])";
  CHECK(shown(evaluate(job_of({look, spoil, look}, {input_of({"stimulus"}, rows, "rows"),
                                                    input_of({"item"}, rows, "rows")}))) ==
        texts{clean, "[499,500]", clean});
}

TEST_CASE("a script that needs too much ends, whatever it catches", "[scripts]") {
  for (const std::string source :
       {"for (;;);", "try { for (;;); } catch { return 1 } finally { return 2 }",
        "for (;;) await 0", "return /(a+)+$/.test('a'.repeat(60) + 'b')",
        "return {get a() { for (;;); }}", "throw {get a() { for (;;); }}"}) {
    auto job = job_of({task_of(source)});
    job.tasks[0].cpu_limit = std::chrono::milliseconds{10};
    CHECK(shown(evaluate(job)->at(0)) ==
          "over limit in line 0: the script used more than its limit of 10ms of CPU time; the "
          "step's `timeout` raises that, up to a minute");
  }
  check_failures({
      {"try { new ArrayBuffer(3e8) } catch {} return 1", "over limit in line 0: the script and"},
      {"const all = []; for (;;) all.push(new ArrayBuffer(3e7))", "256 MB"},
      {"let text = 'x'; for (;;) text += text", "256 MB"},
      {"const f = () => f() + 1;\nreturn f()", "over limit in line 1: the script recursed"},
      {"=JSON.parse('['.repeat(1e6))", "stack limit"},
      {"='x'.repeat(28e6)", "over limit in line 0: the result is larger than the limit of 26 MB"},
      {"let a = 1; for (let i = 0; i < 129; i++) a = [a]; return a", "128 levels"},
  });
  // Memory that is free again does not count.
  check_values({{"for (let i = 0; i < 400; i++) new ArrayBuffer(1e6 + i * 100); return 1", "1"},
                {"for (let i = 0; i < 400; i++) { const a = [new ArrayBuffer(1e6)]; a.push(a) }"
                 "return 2",
                 "2"}});
}

TEST_CASE("a job chains its tasks, and works ahead only while that is cheap", "[scripts]") {
  const auto chain = [](const std::string& second, std::size_t needed, bool may_fail = false) {
    auto job = job_of({task_of("=20"), task_of(second, {0}), task_of("=[steps, vars]", {0, 1, 2})},
                      {{.place = {"steps", "a", "output"}, .result_of = 0},
                       {.place = {"steps", "b"}},
                       {.place = {"vars"}}});
    job.needed = needed;
    job.tasks[1].may_fail = may_fail;
    return shown(evaluate(job));
  };
  const std::string last = R"([{"a":{"output":20},"b":{}},{}])";
  CHECK(chain("=steps.a.output + 1", 1) == texts{"20", "21", last});
  for (const std::string costly : {"throw 1", "for (;;);", "='x'.repeat(3e5)"})
    CHECK(chain(costly, 1) == texts{"20"});
  CHECK(chain("throw 1", 3) == texts{"20", "error in line 0: the script threw 1"});
  CHECK(chain("throw 1", 3, true) == texts{"20", "error in line 0: the script threw 1", last});
}

} // namespace
} // namespace reeve::testing
