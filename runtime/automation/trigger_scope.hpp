#pragma once

#include "runtime/records/stored_text.hpp"
#include "runtime/run/run_state.hpp"

namespace reeve {

/// The data that title and key templates can read before the run exists. The constructor's three
/// arguments must outlive the scope.
class trigger_scope final : public scope {
public:
  trigger_scope(const trigger_facts& trigger, const payload_record& payload,
                const json::value& stimulus)
      : facts_(&trigger), payload_(&payload), stimulus_(&stimulus) {}

  [[nodiscard]] anchor anchor_of(const path& wanted) const override {
    if (wanted.name_at(0) == "stimulus")
      return {stimulus_, 1};
    if (trigger_.is_null())
      trigger_ = trigger_to_json(*facts_, *payload_);
    // A burst has just been put together, and is not yet in blobs.
    if (const auto& burst = payload_->burst; wanted.name_at(1) == "burst" && !burst.empty() &&
                                             !burst.has_blobs() &&
                                             member(trigger_, "burst") == nullptr)
      trigger_.as_object()["burst"] = stored_json(burst.head());
    return {&trigger_, 1};
  }

private:
  const trigger_facts* facts_;
  const payload_record* payload_;
  const json::value* stimulus_;
  mutable json::value trigger_;
};

} // namespace reeve
