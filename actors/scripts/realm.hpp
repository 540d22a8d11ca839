#pragma once

#include "actors/scripts/js_value.hpp"
#include "actors/scripts/task_log.hpp"
#include "runtime/base/time.hpp"
#include "runtime/expression/transform.hpp"

#include <map>

namespace reeve::scripts {

/// Random bytes that follow from a job's seed and a task's `draw`.
class random_stream {
public:
  void start(std::string_view seed, std::uint32_t draw);
  std::uint64_t next();

private:
  std::string_view seed_;
  std::uint32_t draw_ = 0;
  std::uint64_t taken_ = 0;
  std::string block_;
};

/// A JavaScript context with Reeve's globals, and what their native functions work on. The values
/// were taken before any script ran, so no script can replace them.
struct realm {
  JSContext* context = nullptr;
  JSClassID object_class = 0;
  JSClassID array_class = 0;
  JSClassID proxy_class = 0;
  JSAtom length = 0;
  JSAtom to_json = 0;
  JSValue decimal_prototype{};
  // The functions of js/values.js.
  JSValue exact_number{};
  JSValue decimal_text{};
  JSValue convert_object{};
  JSValue describe_thrown{};

  instant now;
  random_stream random;
  task_log log;
  std::map<std::string, transform> filters; ///< By how a template would write them.
};

/// Makes the context in `runtime`. The realm must not move afterwards.
void set_up_realm(realm& home, JSRuntime* runtime);

/// Makes `Date` on this thread show the realm's time.
void use_clock_of(const realm& home);

} // namespace reeve::scripts
