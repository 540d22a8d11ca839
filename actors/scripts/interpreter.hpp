#pragma once

#include "actors/scripts/heap.hpp"
#include "actors/scripts/realm.hpp"
#include "runtime/model/script_job.hpp"

#include <atomic>
#include <unordered_map>

namespace reeve::scripts {

struct task_input {
  const std::vector<std::string>* place;
  std::string_view json;
  std::string_view key; ///< If not empty, the parsed value is kept under it.
};

struct task_order {
  const script* code = nullptr;
  std::vector<task_input> inputs;
  instant now;
  std::string_view seed;
  std::uint32_t draw = 0;
  bool only_compiles = false;
  duration cpu_time{};
  /// A second limit on time, which is the same on every machine. It is counted down about once in
  /// 10,000 operations.
  std::int64_t* ticks_left = nullptr;
  std::size_t result_bytes = 0;
};

enum class shortage : std::uint8_t { none, time, memory, result_size };

/// With a shortage, the result has only its logs.
struct task_outcome {
  script_result result;
  shortage lacked = shortage::none;
};

/// Runs one task at a time in a QuickJS whose heap is rolled back after each. Compiled scripts and
/// large inputs are made before any script runs, and committed, so later tasks find them there.
class interpreter {
public:
  interpreter(std::size_t memory, bool tracks_writes);

  task_outcome run(const task_order& order);

  /// When the running script's time ends, by `thread_cpu_time`. Safe in a signal handler.
  [[nodiscard]] duration deadline() const { return deadline_; }
  [[nodiscard]] std::size_t footprint() const { return heap_.footprint(); }

private:
  struct kept_value {
    JSValue value;
    std::size_t bytes;
  };
  using kept_values = std::map<std::string, kept_value, std::less<>>;

  static int on_tick(JSRuntime* runtime, void* self);
  static void on_rejection(JSContext* context, JSValue promise, JSValue reason, int is_handled,
                           void* self);
  void check_time() const;
  void start_clock(const task_order& order);

  void make_room(const task_order& order);
  void forget_all();
  JSValue keep(kept_values& all, std::string_view key, js_value value);
  JSValue function_for(const task_order& order);
  void define_inputs(const task_order& order);
  js_value settle(js_value value);
  std::string compute(const task_order& order);
  script_result attempt(const task_order& order);
  script_result describe_exception(const script& code);

  std::size_t memory_;
  std::atomic<duration> deadline_{duration::max()};
  heap heap_;
  JSRuntime* runtime_ = nullptr;
  realm realm_;
  kept_values functions_;
  kept_values inputs_;
  std::vector<JSValue> rejected_; ///< Promises that have no handler.
  std::int64_t* ticks_left_ = nullptr;
};

} // namespace reeve::scripts
