#pragma once

#include "runtime/definition/step_reader.hpp"
#include "runtime/run/runnable_step.hpp"

namespace reeve {

/// `each`: runs its nested steps once for every item of a list, and gives the list of their
/// outputs. With `batch`, its cursors and `index` count batches, and its rows still single items.
struct each_step final : runnable_step {
  value_template items;
  step_list body{"each.steps", {}};
  std::uint32_t concurrency = 1;
  std::size_t written_items = 1; ///< A list that is not written out counts as one item.
  std::uint32_t batch = 0;       ///< Zero if `item` is no list of items.
  std::optional<value_template> once_by;
  script_group key_scripts; ///< Those of `once_by`.
  duration once_for = std::chrono::days{400};

  [[nodiscard]] step_traits traits() const override {
    return {.takes_edits = true, .keeps_keys = once_by.has_value(), .nests = nesting::items};
  }
  [[nodiscard]] std::span<const step_list> lists() const override { return {&body, 1}; }
  [[nodiscard]] const std::vector<step>& list_for(std::uint32_t /*index*/) const override {
    return body.steps;
  }
  /// How many items one pass through `body` takes.
  [[nodiscard]] std::uint32_t items_in_pass() const { return std::max<std::uint32_t>(batch, 1); }
  [[nodiscard]] std::uint32_t passes_for(std::size_t count) const {
    return static_cast<std::uint32_t>((count + items_in_pass() - 1) / items_in_pass());
  }

  [[nodiscard]] wait_length fixed_wait() const override;
  void begin(const active_step& step) const override;
  void on_inner_end(const active_step& step, cursor& inner,
                    const std::optional<run_error>& error) const override;
  [[nodiscard]] guarded_value load_item(run_state& run, const std::string& address,
                                        std::uint32_t index) const override;
  [[nodiscard]] guarded_value load_list(run_state& run, const std::string& address,
                                        std::string_view field) const override;
  void give_up_items(const active_step& step) const override;
  [[nodiscard]] revision revise(const active_step& step, wanted_changes wanted) const override;
  [[nodiscard]] std::string describe_reuse(const active_step& step,
                                           const run_id& earlier) const override;
};

extern const step_reader each_reader;

} // namespace reeve
