#pragma once

#include "runtime/definition/step_reader.hpp"
#include "runtime/model/request_template.hpp"
#include "runtime/run/runnable_step.hpp"

namespace reeve {

/// `respond`: answers the request that started the run, which then goes on.
struct respond_step final : runnable_step {
  value_template status;
  std::vector<std::pair<std::string, text_template>> headers;
  request_encoding body_encoding = request_encoding::none; ///< Or `json`, or `raw`.
  value_template body;

  [[nodiscard]] step_traits traits() const override {
    return {.is_instant = true, .responds = true};
  }
  [[nodiscard]] std::string describe(const step& spec) const override;
  void begin(const active_step& step) const override;
};

inline constexpr std::uint32_t least_reply_status = 200;
inline constexpr std::uint32_t most_reply_status = 599;

extern const step_reader respond_reader;

} // namespace reeve
