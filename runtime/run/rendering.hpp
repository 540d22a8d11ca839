#pragma once

#include "runtime/run/run_scope.hpp"

/// Templates and filters over values that are partly hidden. Whatever is made from a hidden value
/// is made again from its mask for people and models, so no filter can show a piece of it.
namespace reeve {

using renderer = std::function<result<json::value>(const scope&)>;

/// The value for steps and calls, and what may be shown of it. A fault quotes nothing hidden.
result<guarded_value> render_guarded(const run_scope& data, const renderer& render);
result<guarded_value> render_guarded(const run_scope& data, const value_template& source);

/// Text that only people or a model will get.
result<std::string> render_shown(const run_scope& data, const text_template& source);

/// The hidden values that `data` was asked for are about to leave, so the run hides them wherever
/// they come back. False if they are too many for that.
[[nodiscard]] bool learn_hidden_reads(const run_scope& data);

/// `message`, which speaks of what `data` was asked for, unless any of that is hidden.
std::string unless_hidden(const run_scope& data, std::string message, std::string_view instead);

} // namespace reeve
