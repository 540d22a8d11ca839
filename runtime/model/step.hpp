#pragma once

#include "runtime/base/time.hpp"
#include "runtime/expression/filter.hpp"
#include "runtime/expression/template.hpp"
#include "runtime/model/script_group.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace reeve {

class step_kind;
using step_kind_ptr = std::shared_ptr<const step_kind>;

/// In `tools`, stands for the run's sandbox. No connector may have this name.
inline constexpr std::string_view sandbox_name = "sandbox";
/// Guardrails see a `library` step as a tool of a connector of this name.
inline constexpr std::string_view library_connector = "library";

/// Stands for a connector in the `tool_grant` of `automation:NAME`, whose tool is that name.
inline constexpr std::string_view automation_tools = "automation:";

/// One entry of `tools`.
struct tool_grant {
  std::string connector;
  std::string tool; ///< Empty for all of its tools.

  /// As it is written in `tools`.
  [[nodiscard]] std::string spelling() const {
    return connector + (connector == automation_tools || tool.empty() ? "" : ".") + tool;
  }
};

struct input_rule {
  std::string name;
  std::string type; ///< As in the definition; empty for any.
  bool required = false;
  std::optional<json::value> fallback; ///< `default`
  std::string description;
  std::string label;
  json::array choices; ///< Empty for any value. For an `array`, they are those of its elements.

  [[nodiscard]] bool takes_text() const {
    return type == "string" || type == "text" || type == "email" || type == "date";
  }
};

struct escalation_rule {
  duration after{};
  std::vector<std::string> to; ///< As `approvers`.
};

struct approval_rule {
  std::optional<text_template> message;
  std::vector<std::string> approvers; ///< Emails in lower case, and `role:NAME`.
  std::optional<duration> expires_after;
  script_group scripts;   ///< Those of `message`.
  std::vector<path> edit; ///< What the approver may change, with all that is inside it.
  bool may_drop = false;
  std::vector<input_rule> inputs;
  bool continues_on_reject = false;
  bool continues_on_expiry = false;
  std::optional<escalation_rule> escalation;
  std::uint32_t quorum = 1;
  bool excludes_starter = false;
};

struct retry_rule {
  std::uint32_t attempts = 3; ///< The first try counts.
  duration backoff = std::chrono::seconds{1};
};

enum class interrupt_rule { retry, fail, ask };

/// What all steps have, whatever their kind.
struct step {
  std::string id;     ///< Letters, digits, `_` and `-`; unique in the whole definition.
  step_kind_ptr kind; ///< Never null.
  std::optional<reeve::condition> condition; ///< `if`
  std::optional<approval_rule> approval;
  std::optional<duration> timeout;
  /// The defaults of these three depend on the action, which may be known only when it is made.
  std::optional<retry_rule> retry;
  std::optional<bool> idempotent;
  std::optional<interrupt_rule> on_interrupt;
  bool continue_on_error = false;
  bool sensitive = false; ///< People and models see nothing of its output.
  /// A digest of all the keys that bear on its result, so that a retry can tell that it was edited.
  std::string digest;
  /// What it calls or runs, as written, so that a retry can find it under another id. May be empty.
  std::string target;
  std::string_view kind_name; ///< Its key in the definition, such as `each`.
  std::optional<value_template> idempotency_key;
  script_group scripts; ///< Those of its templates, which are evaluated once, before it begins.
};

} // namespace reeve
