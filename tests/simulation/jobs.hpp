#pragma once

#include "runtime/kernel/messages.hpp"
#include "tests/simulation/stage.hpp"

#include <set>

/// The definitions that a play runs. Every call that they make names a *deed*, such as
/// `deed-7-pay`, which is how services, approvals and stored outputs are matched up.
namespace reeve::simulation {

inline constexpr money cent = one_dollar / 100;
inline constexpr money input_token_price = 3'000;
inline constexpr money output_token_price = 60'000;
inline constexpr std::size_t most_orders_at_once = 2;
inline constexpr duration tick_period = 1min;

/// What a service charges for a call to that path.
money price_of(std::string_view path);
/// Whether a call to that path must have been approved, or may never be made.
bool needs_approval(std::string_view path);
bool is_forbidden(std::string_view path);
/// Whether it may be repeated without a person's approval.
bool is_repeatable(std::string_view path);
/// Whether it is a write that a model picks, and may pick again.
bool is_picked_by_model(std::string_view path);
/// Whether, until it has had an effect, it may come from another step or run, under another key.
bool may_change_hands(std::string_view path);
/// Whether it is the write of an item that has a `once_by` key.
bool has_once_key(std::string_view path);
/// Whether it kills the node that takes it in.
bool is_poison(const call_outcome& outcome);
std::vector<std::string> deeds_in(std::string_view text);

/// What the titles of a run, its retries and its children begin with.
std::string order_in(const std::string& title);

struct caps {
  money run = 0;
  money day = 0;
};

struct jobs {
  /// Whether it has the definitions of `flow_jobs.hpp`, in place of most others.
  bool has_flow = false;
  workspace_id workspace = first_workspace_named("default");
  std::map<std::string, caps> caps_by_automation;
  money credits = 0;
  std::vector<workspace_command> resources;
  std::map<std::string, save_automation> automations;
  save_automation edited_feed; ///< With the same read.

  /// One of the two sets of definitions, with one of a few sets of caps, from tight to ample.
  static const jobs& pick(stage& play);
  [[nodiscard]] std::set<shard_id> shards() const;
};

} // namespace reeve::simulation
