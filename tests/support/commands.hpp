#pragma once

#include "runtime/definition/connector.hpp"
#include "runtime/definition/model.hpp"
#include "runtime/definition/subscription.hpp"
#include "runtime/kernel/messages.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/steps/table.hpp"

/// The commands that the gateway would make of some text. Bad YAML throws.
namespace reeve::test {

template <class T>
T checked_or_throw(result<T, diagnostics> read) {
  if (!read)
    throw std::invalid_argument{read.error().front().path + ": " + read.error().front().message};
  return *std::move(read);
}

inline document parsed(std::string_view yaml) {
  return checked_or_throw(read_documents(yaml)).at(0);
}

template <class Definition>
save_request to_save(const std::string& name, const checked<Definition>& read) {
  return {name, read.resolved, read.credentials, read.credential_paths};
}

inline save_automation saving_automation(const std::string& name, std::string_view yaml) {
  const auto read = checked_or_throw(read_automation(parsed(yaml), {name}));
  return {to_save(name, read), std::make_shared<automation_definition>(read.definition),
          std::string(2 * token_entropy_bytes, 'e')};
}

inline save_resource saving_model(const std::string& name, std::string_view yaml) {
  return {resource_kind::model, to_save(name, checked_or_throw(read_model(parsed(yaml), name)))};
}

inline save_resource saving_connector(const std::string& name, std::string_view yaml) {
  return {resource_kind::connector,
          to_save(name, checked_or_throw(read_connector(parsed(yaml), name)))};
}

inline save_resource saving_subscription(const std::string& name, std::string_view yaml) {
  return {resource_kind::subscription,
          to_save(name, checked_or_throw(read_subscription(parsed(yaml), name)))};
}

inline raw_body json_body(std::string_view text) {
  return {"application/json", {}, std::string{text}};
}

inline start_run starting(const std::string& name, std::string_view body) {
  return {name,
          {{stored_body::of(json_body(body))}, std::make_shared<json::value>(stored_json(body))}};
}

} // namespace reeve::test
