#include "runtime/policy/gate.hpp"

#include <fmt/core.h>

namespace reeve {
namespace {

bool is_approved(const proposal& wanted) {
  return !wanted.approved_fingerprint.empty() && wanted.approved_fingerprint == wanted.fingerprint;
}

} // namespace

std::variant<gate::pass, gate::ask> gate::judge(const proposal& wanted) {
  if (!wanted.needs_approval || is_approved(wanted))
    return pass{};
  return ask{wanted.approved_fingerprint.empty() ? ""
                                                 : "The action changed after it was approved."};
}

std::variant<permit, gate::ask, gate::deny> gate::judge(const proposal& wanted, call request,
                                                        duration timeout) const {
  const auto harm = static_cast<std::size_t>(wanted.harm);
  const auto name = action_class_names.at(harm);
  const auto level = autonomy_.at(harm);
  if (level == autonomy_level::deny)
    return deny{fmt::format("autonomy.{0} is deny, so this {0} action was not made; set it to ask "
                            "or auto to allow it",
                            name)};
  if (auto verdict = judge(wanted); std::holds_alternative<ask>(verdict))
    return std::get<ask>(std::move(verdict));
  if (level == autonomy_level::ask && !wanted.covered && !is_approved(wanted))
    return ask{fmt::format("autonomy.{} is ask.", name)};
  return permit{std::move(request), timeout};
}

} // namespace reeve
