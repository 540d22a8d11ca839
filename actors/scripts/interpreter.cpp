#include "actors/scripts/interpreter.hpp"

#include "actors/scripts/compiling.hpp"
#include "actors/scripts/json_input.hpp"
#include "actors/scripts/json_output.hpp"
#include "actors/scripts/script_limits.hpp"
#include "runtime/base/text.hpp"

#include <fmt/core.h>

#include <charconv>

namespace reeve::scripts {
namespace {

/// This and `heap_full` are thrown straight through the engine's frames, so no `catch` or `finally`
/// in a script sees them. The engine holds nothing but its heap, so nothing leaks.
struct time_used_up {};

/// What is kept for other tasks may take this part of the memory, on top of a task's own.
constexpr std::size_t part_for_others = 4;

void* engine_allocate(JSMallocState* state, std::size_t size) {
  void* block = static_cast<heap*>(state->opaque)->allocate(size);
  state->malloc_size += heap::size_of(block);
  return block;
}

void engine_release(JSMallocState* state, void* block) {
  if (block == nullptr)
    return;
  state->malloc_size -= heap::size_of(block);
  static_cast<heap*>(state->opaque)->release(block);
}

void* engine_resize(JSMallocState* state, void* block, std::size_t size) {
  if (size == 0) {
    engine_release(state, block);
    return nullptr;
  }
  if (block == nullptr)
    return engine_allocate(state, size);
  state->malloc_size -= heap::size_of(block);
  block = static_cast<heap*>(state->opaque)->resize(block, size);
  state->malloc_size += heap::size_of(block);
  return block;
}

std::size_t engine_size_of(const void* block) {
  return block == nullptr ? 0 : heap::size_of(block);
}

constexpr JSMallocFunctions engine_allocator{engine_allocate, engine_release, engine_resize,
                                             engine_size_of};

/// The line of the innermost frame that is in the script, or zero.
std::uint32_t line_in_trace(std::string_view trace) {
  const auto mark = fmt::format("{}:", script_file);
  std::uint32_t line = 0;
  if (const auto at = trace.find(mark); at != std::string_view::npos)
    std::from_chars(trace.begin() + at + mark.size(), trace.end(), line);
  return line;
}

script_result failure_of(script_result::ending ended, std::string_view message,
                         std::uint32_t line = 0) {
  return {.ended = ended, .message = shorten(message, message_characters), .line = line};
}

} // namespace

interpreter::interpreter(std::size_t memory, bool tracks_writes)
    : memory_(memory), heap_(memory + memory / part_for_others + 4 * limits::megabyte,
                             tracks_writes, [this] { check_time(); }),
      runtime_(JS_NewRuntime2(&engine_allocator, &heap_)) {
  JS_SetMaxStackSize(runtime_, stack_bytes);
  try {
    set_up_realm(realm_, runtime_);
  } catch (const js_thrown&) {
    throw std::logic_error{js_text{realm_.context, JS_GetException(realm_.context)}.well_formed()};
  }
  JS_SetInterruptHandler(runtime_, on_tick, this);
  JS_SetHostPromiseRejectionTracker(runtime_, on_rejection, this);
  JS_RunGC(runtime_);
  // A collection touches every object, so only a script that allocates much gets one.
  JS_SetGCThreshold(runtime_, SIZE_MAX);
  heap_.commit();
}

task_outcome interpreter::run(const task_order& order) {
  const auto began = std::chrono::steady_clock::now();
  make_room(order);
  JS_UpdateStackTop(runtime_);
  realm_.now = order.now;
  realm_.random.start(order.seed, order.draw);
  use_clock_of(realm_);
  ticks_left_ = order.ticks_left;
  task_outcome outcome;
  try {
    outcome.result = attempt(order);
  } catch (const time_used_up&) {
    outcome.lacked = shortage::time;
  } catch (const heap_full&) {
    outcome.lacked = shortage::memory;
  } catch (const std::bad_alloc&) {
    outcome.lacked = shortage::memory;
  } catch (const result_too_large&) {
    outcome.lacked = shortage::result_size;
  }
  deadline_ = duration::max();
  outcome.result.logs = realm_.log.take();
  rejected_.clear();
  if (!heap_.roll_back(std::chrono::floor<duration>(std::chrono::steady_clock::now() - began)))
    forget_all();
  return outcome;
}

int interpreter::on_tick(JSRuntime* /*runtime*/, void* self) {
  const auto& running = *static_cast<interpreter*>(self);
  if (running.ticks_left_ != nullptr && --*running.ticks_left_ < 0)
    throw time_used_up{};
  running.check_time();
  return 0;
}

void interpreter::on_rejection(JSContext* context, JSValue promise, JSValue /*reason*/,
                               int is_handled, void* self) {
  auto& rejected = static_cast<interpreter*>(self)->rejected_;
  if (is_handled == 0) {
    rejected.push_back(JS_DupValue(context, promise));
    return;
  }
  const auto found = std::find_if(rejected.rbegin(), rejected.rend(), [&](JSValue other) {
    return JS_VALUE_GET_PTR(other) == JS_VALUE_GET_PTR(promise);
  });
  if (found != rejected.rend()) {
    JS_FreeValue(context, *found);
    rejected.erase(std::next(found).base());
  }
}

void interpreter::check_time() const {
  if (const duration end = deadline_; end != duration::max() && thread_cpu_time() > end)
    throw time_used_up{};
}

void interpreter::start_clock(const task_order& order) {
  deadline_ = thread_cpu_time() + std::min<duration>(order.cpu_time, std::chrono::hours{1});
}

void interpreter::make_room(const task_order& order) {
  auto for_others = heap_.committed_bytes();
  for (const auto& input : order.inputs)
    if (const auto kept = inputs_.find(input.key); kept != inputs_.end())
      for_others -= std::min(for_others, kept->second.bytes);
  if (for_others > memory_ / part_for_others) {
    forget_all();
    for_others = 0;
  }
  heap_.set_limit(memory_ + for_others);
}

void interpreter::forget_all() {
  functions_.clear();
  inputs_.clear();
  heap_.return_to_base();
}

JSValue interpreter::keep(kept_values& all, std::string_view key, js_value value) {
  const auto before = heap_.committed_bytes();
  heap_.commit();
  return all.emplace(key, kept_value{value.release(), heap_.committed_bytes() - before})
      .first->second.value;
}

JSValue interpreter::function_for(const task_order& order) {
  const auto& digest = order.code->digest;
  if (const auto kept = functions_.find(digest); kept != functions_.end())
    return kept->second.value;
  start_clock(order);
  auto function = compile_script(realm_.context, *order.code);
  deadline_ = duration::max();
  return order.only_compiles || digest.empty() ? function.release()
                                               : keep(functions_, digest, std::move(function));
}

void interpreter::define_inputs(const task_order& order) {
  auto* context = realm_.context;
  std::vector<std::string_view> keys_used;
  for (const auto& input : order.inputs) {
    js_value holder{context, JS_GetGlobalObject(context)};
    for (const auto& name : *input.place) {
      const auto key = new_key(context, name);
      const bool is_value = &name == &input.place->back() && !input.json.empty();
      if (!is_value && checked(JS_GetOwnProperty(context, nullptr, holder.get(), key)) != 0) {
        holder = {context, JS_GetProperty(context, holder.get(), key)};
        continue;
      }
      // Two places must not share one value, or a change to one would show in the other.
      const bool is_kept =
          is_value && !input.key.empty() && std::ranges::count(keys_used, input.key) == 0;
      if (is_kept)
        keys_used.push_back(input.key);
      auto value =
          is_kept ? js_value{context, JS_DupValue(context, inputs_.find(input.key)->second.value)}
          : is_value ? read_input(realm_, input.json)
                     : js_value{context, JS_NewObject(context)};
      checked(JS_DefinePropertyValue(context, holder.get(), key, JS_DupValue(context, value.get()),
                                     JS_PROP_C_W_E | JS_PROP_THROW));
      holder = std::move(value);
    }
  }
}

js_value interpreter::settle(js_value value) {
  auto* context = realm_.context;
  for (JSContext* ran_in = nullptr; JS_IsJobPending(runtime_) != 0;)
    checked(JS_ExecutePendingJob(runtime_, &ran_in));
  if (!rejected_.empty() || JS_PromiseState(context, value.get()) == JS_PROMISE_REJECTED) {
    JS_Throw(context, JS_PromiseResult(context, rejected_.empty() ? value.get() : rejected_[0]));
    throw js_thrown{};
  }
  if (JS_PromiseState(context, value.get()) == JS_PROMISE_PENDING)
    throw unfit_result{"the script waits for a promise that nothing will resolve"};
  if (JS_PromiseState(context, value.get()) == JS_PROMISE_FULFILLED)
    return {context, JS_PromiseResult(context, value.get())};
  return value;
}

std::string interpreter::compute(const task_order& order) {
  auto* context = realm_.context;
  if (order.only_compiles) {
    function_for(order);
    return {};
  }
  for (const auto& input : order.inputs)
    if (!input.key.empty() && !inputs_.contains(input.key))
      keep(inputs_, input.key, read_input(realm_, input.json));
  const auto function = function_for(order);
  define_inputs(order);
  const auto held = heap_.used_bytes();
  JS_SetGCThreshold(runtime_, held + std::max(4 * limits::megabyte, held / 4));
  start_clock(order);
  auto value = settle({context, JS_Call(context, function, JS_UNDEFINED, 0, nullptr)});
  if (JS_IsUndefined(value.get()) && order.code->written_as == script::form::body)
    throw unfit_result{order.code->source.find("return") == std::string::npos
                           ? "the script has no `return`; end it with `return` and its result"
                           : "the script returned undefined, or reached no `return`; check the "
                             "name, or write `return null`"};
  // Freeing it would only take time, since the heap is about to be rolled back.
  return write_result(realm_, value.release(), order.result_bytes);
}

script_result interpreter::attempt(const task_order& order) {
  using enum script_result::ending;
  try {
    return {.json = compute(order)};
  } catch (const js_thrown&) {
    return describe_exception(*order.code);
  } catch (const stray_bracket& stray) {
    return failure_of(error, fmt::format("SyntaxError: unexpected '{}'", stray.symbol),
                      std::min(stray.line, count_lines(order.code->source)));
  } catch (const unfit_result& unfit) {
    return failure_of(error, unfit.message);
  } catch (const result_too_deep&) {
    return failure_of(over_limit, fmt::format("the result is nested deeper than the limit of {} "
                                              "levels",
                                              max_json_depth));
  }
}

script_result interpreter::describe_exception(const script& code) {
  using enum script_result::ending;
  auto* context = realm_.context;
  try {
    const auto described = call_with(context, realm_.describe_thrown, JS_GetException(context));
    const auto part = [&](const char* name) {
      return js_text{context, property_of(context, described.get(), name).get()}.well_formed();
    };
    const auto message = part("message");
    // What is left open shows only in the line after the script.
    const auto line = std::min(line_in_trace(part("stack")), count_lines(code.source));
    if (message == "InternalError: stack overflow" || message == "SyntaxError: stack overflow")
      return failure_of(over_limit,
                        fmt::format("the script recursed deeper than its stack limit of {} MB "
                                    "allows; use a loop",
                                    stack_bytes / limits::megabyte),
                        line);
    if (message == "InternalError: string too long")
      return failure_of(over_limit, describe_memory_limit(), line);
    if (message == "SyntaxError: unexpected token in expression: ''")
      return failure_of(error, "SyntaxError: the script ends with a bracket still open", line);
    // The engine notes no position for destructuring, so it would name some earlier line.
    if (message == "TypeError: cannot convert to object")
      return failure_of(error,
                        "TypeError: cannot destructure, or list the keys of, undefined or null");
    return failure_of(error, message, line);
  } catch (const js_thrown&) {
    return failure_of(error, "the script threw a value that cannot be shown");
  }
}

} // namespace reeve::scripts
