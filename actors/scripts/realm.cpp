#include "actors/scripts/realm.hpp"

#include "actors/scripts/natives.hpp"
#include "runtime/base/digest.hpp"

#include <fmt/core.h>
#include <sys/time.h>

#include <array>
#include <cstring>

namespace reeve::scripts {
namespace {

thread_local instant clock_of_scripts;

struct built_in_source {
  const char* name;
  std::string_view text;
};

/// decimal.js and the files of js/. Each is the body of a function of `host` and `module`.
constexpr auto built_in_sources = std::to_array<built_in_source>({
#include <script_sources.inc>
});

js_value evaluate_built_in(JSContext* context, const std::string& source, const char* name) {
  return {context, JS_Eval(context, source.c_str(), source.size(), name, JS_EVAL_FLAG_STRICT)};
}

JSClassID class_of(JSContext* context, const char* expression) {
  return JS_GetClassID(evaluate_built_in(context, expression, "built-in").get());
}

/// There is no WeakRef, which would let a result depend on when garbage is collected.
JSContext* new_context(JSRuntime* runtime) {
  auto* context = JS_NewContextRaw(runtime);
  for (const auto add : {JS_AddIntrinsicBaseObjects, JS_AddIntrinsicDate, JS_AddIntrinsicEval,
                         JS_AddIntrinsicStringNormalize, JS_AddIntrinsicRegExp, JS_AddIntrinsicJSON,
                         JS_AddIntrinsicProxy, JS_AddIntrinsicMapSet, JS_AddIntrinsicTypedArrays,
                         JS_AddIntrinsicPromise})
    add(context);
  return context;
}

} // namespace

void random_stream::start(std::string_view seed, std::uint32_t draw) {
  seed_ = seed;
  draw_ = draw;
  taken_ = 0;
}

std::uint64_t random_stream::next() {
  constexpr std::size_t numbers_in_block = 4;
  if (taken_ % numbers_in_block == 0)
    block_ = sha256(fmt::format("{} {} {}", draw_, taken_, seed_));
  std::uint64_t number = 0;
  std::memcpy(&number, block_.data() + taken_++ % numbers_in_block * sizeof number, sizeof number);
  return number;
}

void set_up_realm(realm& home, JSRuntime* runtime) {
  auto* context = home.context = new_context(runtime);
  JS_SetContextOpaque(context, &home);
  home.object_class = class_of(context, "({})");
  home.array_class = class_of(context, "[]");
  home.proxy_class = class_of(context, "new Proxy({}, {})");
  home.length = JS_NewAtom(context, "length");
  home.to_json = JS_NewAtom(context, "toJSON");

  const auto host = make_host(context);
  const auto module = evaluate_built_in(context, "({exports: {}})", "built-in");
  JS_SetStripInfo(runtime, JS_STRIP_DEBUG);
  for (const auto& [name, text] : built_in_sources) {
    const auto body =
        evaluate_built_in(context, fmt::format("(function (host, module) {{{}\n}})", text), name);
    std::array arguments{host.get(), module.get()};
    checked(JS_Call(context, body.get(), JS_UNDEFINED, arguments.size(), arguments.data()));
  }
  JS_SetStripInfo(runtime, 0);
  home.decimal_prototype = property_of(context, host.get(), "decimalPrototype").release();
  home.exact_number = property_of(context, host.get(), "exactNumber").release();
  home.decimal_text = property_of(context, host.get(), "decimalText").release();
  home.convert_object = property_of(context, host.get(), "convertObject").release();
  home.describe_thrown = property_of(context, host.get(), "describeThrown").release();
}

void use_clock_of(const realm& home) {
  clock_of_scripts = home.now;
}

/// The build makes QuickJS call this in place of `gettimeofday`.
extern "C" int reeve_script_time(timeval* time, void* /*zone*/) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(clock_of_scripts);
  *time = {seconds.time_since_epoch().count(), (clock_of_scripts - seconds).count()};
  return 0;
}

} // namespace reeve::scripts
