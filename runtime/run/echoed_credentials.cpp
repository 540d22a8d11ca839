#include "runtime/run/echoed_credentials.hpp"

#include "runtime/run/runnable_step.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

/// Null if the step's last call was not to a connector or a model.
const resource* callee_of(const active_step& step) {
  const auto& workspace = step.run.workspace;
  const auto& call = step.progress().last;
  if (call.token == 0)
    return nullptr;
  if (call.purpose != call_purpose::action)
    return workspace.find(call.purpose == call_purpose::listing ? resource_kind::connector
                                                                : resource_kind::model,
                          call.party);
  const auto called = runnable(step.spec).called_tool(step);
  return called.connector.empty() ? nullptr
                                  : workspace.find(resource_kind::connector, called.connector);
}

/// `wanted` is asked about each secret that the resource names.
masker collect(const workspace_view& workspace, const resource& owner, std::size_t shortest,
               const std::function<bool(const resource&)>& wanted) {
  masker found;
  for (const auto& [name, text] : owner.credentials)
    found.add(text, shortest);
  for (const auto& named : owner.references)
    if (const auto* entry = workspace.find(resource_kind::secret, named.name);
        named.what == reference::kind::secret && entry != nullptr && wanted(*entry))
      found.add(entry->secret, shortest);
  return found;
}

/// An inline credential is bound to its host, so nobody may read it.
masker unreadable_credentials(const active_step& step, const resource& callee) {
  const bool by_admin = step.run.version().by_admin;
  return collect(step.run.workspace, callee, long_secret_bytes,
                 [by_admin](const resource& secret) { return !by_admin && !secret.shared; });
}

void warn_of_removal(const active_step& step, const resource& callee) {
  step.run.warn(step.address(),
                fmt::format("the {} \"{}\" quoted its own credential, which was replaced by {}",
                            name_of(callee.record.kind), callee.record.name, hidden_credential));
}

} // namespace

masker credentials_of(const workspace_view& workspace, resource_kind kind, std::string_view name) {
  const auto* owner = workspace.find(kind, name);
  return owner == nullptr ? masker{}
                          : collect(workspace, *owner, 1, [](const resource&) { return true; });
}

std::string masked_failure(const active_step& step, std::string message) {
  if (const auto* callee = callee_of(step)) {
    const auto secrets =
        credentials_of(step.run.workspace, callee->record.kind, callee->record.name);
    // Long ones first, or a short one could break one up before it is found.
    step.run.workspace.secrets()->hide(message);
    secrets.hide(message);
    message = secrets.without_cut_ends(message);
  }
  return step.run.secrets.in_message(std::move(message));
}

void remove_own_credentials(const active_step& step, json::value& reply) {
  const auto* callee = callee_of(step);
  if (callee == nullptr || !callee->connector)
    return;
  auto all = credentials_of(step.run.workspace, resource_kind::connector, callee->record.name);
  if (!all.finds_in(reply))
    return;
  if (unreadable_credentials(step, *callee).hide(reply))
    warn_of_removal(step, *callee);
  step.run.secrets.add(std::make_shared<masker>(std::move(all)));
}

bool holds_unreadable_credential(const active_step& step, std::string_view bytes) {
  const auto* callee = callee_of(step);
  return callee != nullptr && unreadable_credentials(step, *callee).finds(bytes);
}

void remove_own_credentials(const active_step& step, model_reply& reply) {
  const auto* callee = callee_of(step);
  if (callee == nullptr)
    return;
  const auto unreadable = unreadable_credentials(step, *callee);
  bool found = unreadable.hide(reply.text);
  for (auto& call : reply.calls)
    found |= unreadable.hide(call.arguments);
  if (found)
    warn_of_removal(step, *callee);
}

} // namespace reeve
