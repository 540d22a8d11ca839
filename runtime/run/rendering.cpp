#include "runtime/run/rendering.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Hiding a shorter value wherever it stands would hide ordinary words and counts.
constexpr std::size_t shortest_learnt = 4;
constexpr std::size_t most_learnt_at_once = 1000;

/// `masked` is null where it has no such place.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void collect_hidden(const json::value& value, const json::value* masked,
                    std::vector<std::string>& into) {
  if (const auto* items = value.if_array()) {
    const auto* others = masked != nullptr ? masked->if_array() : nullptr;
    for (std::size_t index = 0; index < items->size(); ++index)
      collect_hidden((*items)[index], others != nullptr ? others->if_contains(index) : nullptr,
                     into);
  } else if (const auto* fields = value.if_object()) {
    for (const auto& field : *fields)
      collect_hidden(field.value(), masked != nullptr ? member(*masked, field.key()) : nullptr,
                     into);
  } else if ((is_text(value) || is_number(value)) && (masked == nullptr || *masked != value) &&
             into.size() <= most_learnt_at_once) {
    if (auto text = is_text(value) ? to_display(value) : to_json(value);
        text.size() >= shortest_learnt)
      into.push_back(std::move(text));
  }
}

/// A filter may turn a mask into something that looks like a real value, such as its length. That
/// would mislead, so it is masked as well.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the value nests.
void hide_misleading_parts(const json::value& value, json::value& masked) {
  if (value.is_array() && masked.is_array() &&
      value.get_array().size() == masked.get_array().size()) {
    for (std::size_t index = 0; index < value.get_array().size(); ++index)
      hide_misleading_parts(value.get_array()[index], masked.get_array()[index]);
  } else if (value.is_object() && masked.is_object()) {
    for (auto& field : masked.get_object())
      if (const auto* own = member(value, field.key()))
        hide_misleading_parts(*own, field.value());
  } else if (value != masked &&
             (!is_text(masked) || to_display(masked).find('*') == std::string::npos)) {
    masked = hidden_credential;
  }
}

/// Replaces the template's own fault, which may quote the hidden value.
fault why_hidden_value_fails(const run_scope& data) {
  const auto& last = data.hidden_reads().back();
  const bool is_missing = !look_up(last, data.as(run_scope::view::true_values));
  return {fmt::format("`{}` {}", last.to_string(),
                      is_missing ? "is missing from a value that is hidden"
                                 : "is hidden, and does not fit its filters or its place")};
}

/// The hidden values that `data` was asked for are about to leave, so the run hides them wherever
/// they come back. False if they are too many for that.
bool learn_hidden_reads(const run_scope& data) {
  const auto whole = data.as(run_scope::view::true_values);
  const auto masked = data.as(run_scope::view::masked);
  std::vector<std::string> hidden;
  for (const auto& read : data.hidden_reads()) {
    const auto shown = look_up(read, masked);
    if (const auto value = look_up(read, whole))
      collect_hidden(value->get(), shown ? &shown->get() : nullptr, hidden);
  }
  if (hidden.size() > most_learnt_at_once)
    return false;
  for (const auto& value : hidden)
    data.run().secrets.learn(value);
  return true;
}

} // namespace

result<guarded_value> render_guarded(const run_scope& data, const renderer& render) {
  auto value = render(data);
  guarded_value made;
  if (!data.hidden_reads().empty()) {
    auto masked = render(data.as(run_scope::view::masked));
    if (!value)
      return masked ? why_hidden_value_fails(data) : masked.error();
    if (masked)
      hide_misleading_parts(*value, made.masked.emplace(*std::move(masked)));
    else
      made.masked = hidden_credential;
  }
  if (!value)
    return value.error();
  made.value = *std::move(value);
  data.run().secrets.guard(made);
  return made;
}

result<guarded_value> render_guarded(const run_scope& data, const value_template& source) {
  return render_guarded(data, [&source](const scope& seen) { return source.render(seen); });
}

result<std::string> render_shown(const run_scope& data, const text_template& source) {
  const auto render = [&source](const scope& seen) -> result<json::value> {
    auto text = source.render_text(seen);
    return text ? result<json::value>{json::value(*text)} : text.error();
  };
  // Masks first, which also serves a retry that may not have the true values.
  if (auto masked = render(data.as(run_scope::view::masked)))
    return to_display(data.run().secrets.shown(*std::move(masked)));
  const auto made = render_guarded(data, render);
  return made ? result<std::string>{to_display(made->shown())} : made.error();
}

std::string unless_hidden(const run_scope& data, std::string message, std::string_view instead) {
  if (data.hidden_reads().empty())
    return message;
  return fmt::format("{} the hidden value of `{}`", instead,
                     data.hidden_reads().back().to_string());
}

result<guarded_value> render_for_call(const active_step& step, const renderer& render) {
  const auto data = step.data();
  auto made = render_guarded(data, render);
  if (made && !learn_hidden_reads(data))
    step.record().sensitive = true;
  return made;
}

} // namespace reeve
