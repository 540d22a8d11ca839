#pragma once

#include "runtime/model/script_job.hpp"

#include <fmt/core.h>

namespace reeve::testing {

/// Monday 4 January 2027, at nine.
inline constexpr instant script_time{std::chrono::seconds{1'799'053'200}};

/// A body, or an expression if it starts with `=`. Its time is ample on any machine.
inline script_task task_of(const std::string& source, std::vector<std::uint32_t> inputs = {}) {
  const bool is_expression = source.starts_with('=');
  return {.code = std::make_shared<script>(
              script{is_expression ? script::form::expression : script::form::body,
                     source.substr(is_expression ? 1 : 0), source}),
          .inputs = std::move(inputs),
          .cpu_limit = std::chrono::minutes{1}};
}

inline script_input input_of(std::vector<std::string> place, std::string json,
                             std::string key = {}) {
  const auto text = std::make_shared<const std::string>(std::move(json));
  return {.place = std::move(place), .json = *text, .owner = text, .key = std::move(key)};
}

/// Every task is needed.
inline script_job job_of(std::vector<script_task> tasks, std::vector<script_input> inputs = {}) {
  const auto needed = tasks.size();
  return {
      .inputs = std::move(inputs), .tasks = std::move(tasks), .needed = needed, .now = script_time};
}

/// `{"id":0,"price":0.5}` and so on, as a list.
inline std::string rows_of(std::size_t count) {
  std::string rows = "[";
  for (std::size_t id = 0; id < count; ++id)
    rows += fmt::format(R"({}{{"id":{},"price":{}.5}})", id > 0 ? "," : "", id, id);
  return rows + "]";
}

inline std::string shown(const script_result& result) {
  if (result.ended == script_result::ending::value)
    return result.json;
  return fmt::format("{} in line {}: {}",
                     result.ended == script_result::ending::error ? "error" : "over limit",
                     result.line, result.message);
}

inline std::vector<std::string> shown(const script_results& results) {
  std::vector<std::string> all;
  for (const auto& result : *results)
    all.push_back(shown(result));
  return all;
}

} // namespace reeve::testing
