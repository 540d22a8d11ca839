#include "runtime/run/runnable_step.hpp"

#include "runtime/run/edits.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace reeve {
namespace {

[[noreturn]] void lacks_hook(std::string_view name) {
  throw std::logic_error{fmt::format("a step's kind needs `{}`, but has none", name)};
}

} // namespace

void runnable_step::on_result(const active_step& /*step*/, const call_outcome& /*outcome*/) const {
  lacks_hook("on_result");
}

void runnable_step::on_wake(const active_step& /*step*/) const {
  lacks_hook("on_wake");
}

void runnable_step::on_inner_end(const active_step& /*step*/, cursor& /*inner*/,
                                 const std::optional<run_error>& /*error*/) const {
  lacks_hook("on_inner_end");
}

void runnable_step::on_event(run_state& /*run*/, const feed_event& /*event*/) const {
  lacks_hook("on_event");
}

guarded_value runnable_step::load_item(run_state& /*run*/, const std::string& /*address*/,
                                       std::uint32_t /*index*/) const {
  lacks_hook("load_item");
}

guarded_value runnable_step::load_list(run_state& /*run*/, const std::string& /*address*/,
                                       std::string_view /*field*/) const {
  lacks_hook("load_list");
}

void runnable_step::give_up_items(const active_step& /*step*/) const {
  lacks_hook("give_up_items");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the overrides move from it.
revision runnable_step::revise(const active_step& /*step*/, wanted_changes /*wanted*/) const {
  lacks_hook("revise");
}

result<json::value> runnable_step::preview(const workspace_view& /*workspace*/,
                                           const scope& /*data*/,
                                           const path_test& /*is_known*/) const {
  lacks_hook("preview");
}

} // namespace reeve
