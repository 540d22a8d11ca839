#pragma once

#include "runtime/rows/row.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

namespace reeve {

/// A hash of a name, which picks the shard and addresses the actor. The hash function must never
/// change.
enum class home_id : std::uint32_t {};

/// The high half is a `home_id`. The low half counts the workspaces made under that `home_id`, so
/// no id is ever reused.
enum class workspace_id : std::uint64_t {};
/// A workspace's ledger, which lives in the same shard.
struct ledger_id {
  workspace_id workspace{};

  auto operator<=>(const ledger_id&) const = default;
};
enum class automation_id : std::uint64_t {};

/// An automation has four series of runs, each under an id of its own: its work, the replies to
/// messages in its threads, its watcher's checks, and its polls. Only the first are listed and
/// counted as runs.
enum class run_role : std::uint8_t { work, reply, check, poll };
inline constexpr unsigned role_shift = 30;

constexpr run_role role_of(automation_id series) {
  return static_cast<run_role>(static_cast<std::uint32_t>(series) >> role_shift);
}
constexpr automation_id owner_of(automation_id series) {
  return static_cast<automation_id>(static_cast<std::uint64_t>(series) & ~(3ULL << role_shift));
}
constexpr automation_id series_of(automation_id owner, run_role role) {
  return static_cast<automation_id>(static_cast<std::uint64_t>(owner) |
                                    static_cast<std::uint64_t>(role) << role_shift);
}

/// A stamp is a time that strictly increases within its owner, which makes it unique there.
struct run_id {
  instant stamp;
  automation_id automation{}; ///< The series.

  [[nodiscard]] run_role role() const { return role_of(automation); }
  [[nodiscard]] automation_id owner() const { return owner_of(automation); }
  auto operator<=>(const run_id&) const = default;
  static auto fields(auto& self) { return std::tie(self.stamp, self.automation); }
};

/// Every thread belongs to an automation. A person's own thread belongs to one that has no name.
struct thread_id {
  instant stamp;
  automation_id automation{};

  /// The run id that names the thread's working directory and its place in lists. If a run began
  /// the thread, this is that run's id.
  [[nodiscard]] run_id as_run() const { return {stamp, automation}; }
  bool operator==(const thread_id&) const = default;
  static auto fields(auto& self) { return std::tie(self.stamp, self.automation); }
};

struct delivery_id {
  instant stamp;
  automation_id automation{};
};

struct approval_id {
  instant stamp;
  run_id run;
};

home_id home_of(workspace_id workspace, std::string_view automation_name);
workspace_id first_workspace_named(std::string_view name);

constexpr home_id home_of(automation_id id) {
  return static_cast<home_id>(static_cast<std::uint64_t>(id) >> 32U);
}
constexpr home_id home_of(workspace_id id) {
  return static_cast<home_id>(static_cast<std::uint64_t>(id) >> 32U);
}
constexpr home_id home_of(ledger_id id) {
  return home_of(id.workspace);
}
constexpr shard_id shard_of(home_id home) {
  return static_cast<shard_id>(static_cast<std::uint32_t>(home) % shard_count);
}
constexpr automation_id nth_automation_at(home_id home, std::uint32_t count) {
  return static_cast<automation_id>(static_cast<std::uint64_t>(home) << 32U | count);
}

/// Numbers in keys and ids are 8 bytes, big-endian, so that they sort.
void append_number(std::string& out, std::uint64_t number);
std::uint64_t number_at(std::string_view bytes, std::size_t offset);
instant stamp_at(std::string_view bytes, std::size_t offset);

/// Begins with the stamp, so ids sort by time.
std::string to_bytes(const run_id& id);
std::string to_bytes(const approval_id& id);
run_id run_id_from_bytes(std::string_view bytes);
approval_id approval_id_from_bytes(std::string_view bytes);

std::string to_string(workspace_id id);
std::string to_string(automation_id id);
std::string to_string(const run_id& id);
std::string to_string(const thread_id& id);
std::string to_string(const delivery_id& id);
std::string to_string(const approval_id& id);
std::optional<run_id> parse_run_id(std::string_view text);
std::optional<thread_id> parse_thread_id(std::string_view text);
std::optional<delivery_id> parse_delivery_id(std::string_view text);
std::optional<approval_id> parse_approval_id(std::string_view text);

/// Members and API keys are numbered within their workspace.
enum class numbered { member, api_key };
std::string to_string(numbered what, workspace_id workspace, std::uint64_t number);
/// None if the id is of something else, or of another workspace.
std::optional<std::uint64_t> parse_number(numbered what, workspace_id workspace,
                                          std::string_view text);

/// API keys, webhook tokens, and the URLs of hooks, connectors' events and pages: a prefix, their
/// owner's id, and random bytes.
enum class token_kind { api_key, hook_token, hook_url, events_url, page_url };
inline constexpr std::size_t token_entropy_bytes = 22;
std::string make_token(token_kind kind, std::uint64_t owner, std::string_view entropy);
std::optional<std::uint64_t> token_owner(token_kind kind, std::string_view token);

} // namespace reeve
