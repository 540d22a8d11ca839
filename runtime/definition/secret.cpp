#include "runtime/definition/secret.hpp"

#include "runtime/definition/resource.hpp"

namespace reeve {

result<secret_definition, findings> read_secret(const document& source, std::string_view name) {
  using namespace reading;
  review found{source};
  object_reader top{found.root()};
  secret_definition secret;
  secret.name = read_identity(top, secret_kind, name);
  if (auto value = top.get("value").filled_text(); value != hidden_credential)
    secret.value = std::move(value);
  secret.shared = top.get("shared").flag().value_or(false);
  top.finish();

  auto outcome = std::move(found).conclude(std::move(secret));
  if (!outcome)
    return outcome.error();
  return std::move(outcome->definition);
}

} // namespace reeve
