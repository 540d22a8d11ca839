#include "runtime/definition/callers.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/text.hpp"
#include "runtime/definition/sender.hpp"
#include "runtime/model/step_kind.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

namespace reeve::reading {
namespace {

constexpr std::array<std::string_view, 5> webhook_methods{"GET", "POST", "PUT", "PATCH", "DELETE"};

std::vector<std::string> read_methods(const field& source) {
  std::vector<std::string> methods;
  for (const auto& entry : source.one_or_many()) {
    const auto given = to_lower(to_display(entry.value()));
    if (given == "head" || given == "options")
      entry.refuse("Reeve answers HEAD and OPTIONS itself, and they start no run; leave this out");
    else if (const auto chosen = entry.choice(webhook_methods))
      methods.emplace_back(webhook_methods.at(*chosen));
  }
  if (source.value().is_array() && source.value().get_array().empty())
    source.refuse("list at least one method");
  return methods;
}

/// A browser sends it in lower case, without a last slash or its scheme's usual port.
std::string read_origin(const field& source) {
  static const RE2 form{R"(([a-z][a-z0-9+.-]*://(?:[a-z0-9._-]+|\[[0-9a-f:.]+\])(?::\d+)?)/?)"};
  const auto text = source.filled_text();
  if (!text)
    return {};
  auto origin = to_lower(trim(*text));
  if (origin != "*" && !RE2::FullMatch(std::string{origin}, form, &origin))
    source.refuse("write a site's scheme and host in ASCII, with no path and no wildcard, as in "
                  "`https://shop.example`; or `*` for every site");
  if ((origin.starts_with("https:") && origin.ends_with(":443")) ||
      (origin.starts_with("http:") && origin.ends_with(":80")))
    origin.resize(origin.rfind(':'));
  return origin;
}

} // namespace

duration read_respond_within(object_reader& keys, duration usual) {
  const auto source = keys.get("respond_within");
  const auto span = source.positive_span().value_or(usual);
  if (span > limits::respond_within)
    source.refuse(fmt::format("a caller can be kept waiting for at most {}",
                              format_duration(limits::respond_within)));
  return span;
}

void read_callers(object_reader& keys, webhook_stimulus& webhook) {
  if (const auto methods = keys.get("methods"))
    webhook.methods = read_methods(methods);
  for (const auto& entry : keys.get("origins").one_or_many())
    webhook.origins.push_back(read_origin(entry));
  webhook.respond_within = read_respond_within(keys, reply_habits_of(webhook.sender).within);
}

void note_responding(object_reader& top, automation_definition& automation) {
  automation.responds = first_step_where(automation.steps, [](const step& one) {
                          return one.kind->traits().responds;
                        }) != nullptr;
  if (const auto* hook = std::get_if<webhook_stimulus>(&automation.stimulus);
      automation.responds && hook != nullptr && !hook->connector.empty())
    top.get_unlisted("stimulus")
        .warn("a connector's event goes to many automations, so `respond` is always skipped; to "
              "answer the sender, use `type: webhook` with its `sender`");
  else if (automation.responds && automation.debounce)
    top.get_unlisted("debounce")
        .refuse("a debounced run starts after its callers have left, so `respond` could answer "
                "none of them; keep one of the two");
}

} // namespace reeve::reading
