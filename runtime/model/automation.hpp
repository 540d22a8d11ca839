#pragma once

#include "runtime/base/money.hpp"
#include "runtime/model/action_class.hpp"
#include "runtime/model/call.hpp"
#include "runtime/model/credential.hpp"
#include "runtime/model/guardrail.hpp"
#include "runtime/model/ids.hpp"
#include "runtime/model/sender.hpp"
#include "runtime/model/step.hpp"
#include "runtime/schedule/cron.hpp"
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace reeve {

inline constexpr std::string_view on_failure_id = "on_failure";

struct on_demand_stimulus {};

enum class missed_rule { latest, skip, all };

/// `type: schedule`, and `type: continuous` with its `interval` as `every`.
struct timed_stimulus {
  bool continuous = false;
  std::optional<cron_schedule> cron; ///< If there is none, `every` holds.
  duration every{};
  missed_rule missed = missed_rule::latest;
};

/// `type: form` and `type: chat`.
struct page_rule {
  enum class audience { members, link };

  bool is_chat = false;
  audience access = audience::members; ///< `link` holds only in an admin's version.
};

/// `type: webhook`; `type: event`, whose sender and signing secret are its connector's; and a form
/// or a chat, whose deliveries are what people send from its page.
struct webhook_stimulus {
  std::optional<filter> payload_filter;
  std::string sender; ///< One of `sender_names`, or empty.
  credential signing_secret;
  std::vector<std::string> events;
  std::optional<path> dedupe_by;
  duration dedupe_window = std::chrono::days{30};
  duration body_dedupe_window = std::chrono::hours{24};
  std::string connector; ///< Empty for a webhook.
  std::optional<page_rule> page;
  sender_settings settings;
  std::vector<std::string> methods{"POST"};
  std::vector<std::string> origins; ///< As browsers spell them, or `*`.
  duration respond_within = reply_habits{}.within;
};

/// `type: mcp`. Its one step calls the tool that a run's stimulus names.
struct mcp_stimulus {
  std::vector<tool_grant> tools;
  /// Clients commonly give up after a minute.
  duration respond_within = std::chrono::seconds{45};
  duration dedupe_window = std::chrono::hours{24};
};

inline constexpr std::string_view served_tool_step_id = "tool";

/// `type: continuous` with `autopilot`.
struct autopilot_stimulus {
  std::string tell_me_when;
  std::string ask_me_before;
  std::string done_when;
  /// `how_often`
  duration shortest_pause = std::chrono::minutes{15};
  duration usual_pause = std::chrono::hours{1};
  duration longest_pause = std::chrono::hours{24};
  std::uint32_t daily_check_limit = 24;
  bool listen_in_chat = true;
  bool keep_notes = true;
  duration question_lapses_after = std::chrono::hours{24};
  std::string model = "default";
  std::optional<std::vector<tool_grant>> tools; ///< None for every connector.
};

/// `type: poll`
struct poll_stimulus {
  duration every{};
  bool backfill = false;
  std::vector<step> steps; ///< Those of a poll's run. The first is the read.
  std::string digest;      ///< Of all that decides which items are listed, and under which ids.
  bool reads_since = false;
  std::vector<std::string> variables; ///< Those that the read or `id` names.
};

/// `thread`, if it is not `new`.
struct thread_rule {
  std::optional<thread_id> named;   ///< None for `continue`, and with a key.
  std::optional<text_template> key; ///< Sees `stimulus` and `trigger`.
};

struct concurrency_rule {
  enum class overflow { queue, skip, cancel_previous };

  std::uint32_t limit = 1;
  std::optional<text_template> key; ///< Sees `stimulus` and `trigger`.
  overflow on_limit = overflow::queue;
};

struct debounce_rule {
  duration quiet{};                 ///< `for`
  std::optional<text_template> key; ///< Sees `stimulus` and `trigger`.
  bool collects = false;
};

struct budget_rule {
  money cost = 5 * one_dollar;
  duration wall_clock = std::chrono::hours{24};
  duration execution = std::chrono::minutes{30};
  bool count_approval_time = false;
  std::optional<money> daily;
};

struct repository_rule {
  std::string connector; ///< Of type `github`.
  text_template name;    ///< `owner/repository`. Both see `stimulus` and `trigger`.
  text_template ref;     ///< Empty for the default branch.
};

struct sandbox_rule {
  std::vector<std::string> network; ///< In lower case: `host`, `host:port`, `*.host` or `*`.
  library_access library = library_access::none;
  std::optional<repository_rule> repo;
};

struct automation_definition {
  std::string name;
  std::string title; ///< The name, if none was given.
  std::string description;
  /// What its steps do, in words for its watcher. Only the definition of a check has it.
  std::string work;
  std::optional<text_template> run_title;
  bool enabled = true;
  std::variant<on_demand_stimulus, timed_stimulus, webhook_stimulus, autopilot_stimulus,
               poll_stimulus, mcp_stimulus>
      stimulus;
  std::optional<thread_rule> thread;
  std::vector<input_rule> inputs; ///< `stimulus.inputs`
  /// A top-level `prompt` is one agent step with the id `agent`. The steps of `on_failure` are
  /// nested in one more step at the end, which a run takes only once it has failed.
  std::vector<step> steps;
  bool has_on_failure = false;
  bool responds = false; ///< One of its steps is a `respond`, so a caller waits for the run.
  std::optional<value_template> output;
  script_group output_scripts;
  autonomy_rules autonomy;
  std::vector<guardrail> guardrails;
  std::string written_guardrails; ///< As JSON, to bind the automations that it calls.
  budget_rule budget;
  sandbox_rule sandbox;
  std::optional<concurrency_rule> concurrency;
  std::optional<debounce_rule> debounce;
  std::optional<duration> retention;

  /// Without that of `on_failure`.
  [[nodiscard]] std::size_t own_steps() const { return steps.size() - (has_on_failure ? 1 : 0); }
  [[nodiscard]] const mcp_stimulus* mcp() const { return std::get_if<mcp_stimulus>(&stimulus); }
  [[nodiscard]] const autopilot_stimulus* autopilot() const {
    return std::get_if<autopilot_stimulus>(&stimulus);
  }
  [[nodiscard]] const page_rule* page() const {
    const auto* hook = std::get_if<webhook_stimulus>(&stimulus);
    return hook != nullptr && hook->page ? &*hook->page : nullptr;
  }
  [[nodiscard]] const poll_stimulus* poll() const { return std::get_if<poll_stimulus>(&stimulus); }
};

} // namespace reeve
