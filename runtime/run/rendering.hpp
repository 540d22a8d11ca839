#pragma once

#include "runtime/run/active_step.hpp"

/// Templates and filters over values that are partly hidden. Whatever is made from a hidden value
/// is made again from its mask for people and models, so no filter can show a piece of it.
namespace reeve {

using renderer = std::function<result<json::value>(const scope&)>;

/// The value for steps and calls, and what may be shown of it. A fault quotes nothing hidden.
result<guarded_value> render_guarded(const run_scope& data, const renderer& render);
result<guarded_value> render_guarded(const run_scope& data, const value_template& source);

/// Text that only people or a model will get.
result<std::string> render_shown(const run_scope& data, const text_template& source);

/// For what a call will carry. The service may send hidden values back, so from now on the run
/// hides them wherever they stand, or if they are too many for that, the step's whole output.
result<guarded_value> render_for_call(const active_step& step, const renderer& render);

/// Gives `message`, which may quote what was read from `data`. If any of that is hidden, it gives
/// `instead` and the hidden path.
std::string unless_hidden(const run_scope& data, std::string message, std::string_view instead);

} // namespace reeve
