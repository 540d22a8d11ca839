#pragma once

#include "net/gateway/gateway.hpp"
#include "runtime/api/http_status.hpp"
#include "runtime/api/lists.hpp"

namespace reeve {
struct pass;
} // namespace reeve

namespace reeve::api {

/// Thrown to end a handler with this reply.
struct refusal : std::exception {
  explicit refusal(server_response given) : reply(std::move(given)) {}
  server_response reply;
};

[[noreturn]] void refuse(int status, std::string_view reason, const diagnostics& errors = {});
[[noreturn]] void refuse_unknown(std::string_view kind, std::string_view name);
server_response to_response(response given);

/// One request on its way through a handler. Copies share the request.
struct api_call {
  using handler = std::function<void(api_call&)>;

  gateway* api = nullptr;
  exchange_ptr exchange;
  std::shared_ptr<const member_record> caller; ///< Null on a route that takes no key.
  std::vector<std::string> names;              ///< The values of the route's `{…}` parameters.
  std::shared_ptr<const pass> session;         ///< Null unless a cookie named the caller.
  /// What the request holds of a `request_pool`. Null if it is not counted.
  std::shared_ptr<std::shared_ptr<void>> share;
  bool is_held = false; ///< Whether `share` is of the pool of requests that are held open.
  work_tier tier = work_tier::light; ///< That `later` has put this copy in.

  [[nodiscard]] request& incoming() const { return exchange->incoming(); }
  [[nodiscard]] engine& core() const { return api->core; }
  /// Durable rows. Reading them blocks, so only a handler on a worker may.
  [[nodiscard]] row_source& rows() const { return core().rows(); }
  [[nodiscard]] workspace_id workspace() const { return caller->workspace; }
  /// The caller's workspace, as it is now.
  [[nodiscard]] std::shared_ptr<const workspace_view> home() const;
  [[nodiscard]] std::string_view bearer() const;
  /// Whether the caller's key has been revoked while the request was held open.
  [[nodiscard]] bool is_revoked() const;

  /// Runs `work`, and turns what it throws into the reply.
  void guarded(const handler& work);
  /// The same on a worker.
  void later(handler work) const { later(std::move(work), api->quick); }
  void later(handler work, workers& pool) const;
  /// The same in that tier, in the turn of the caller's workspace or of `owner`. Work that passes
  /// the limit on memory gets 413.
  void later(handler work, work_tier wanted) const;
  void later(handler work, work_tier wanted, const work_owner& owner) const;

  void reply(int status, std::string body) const { exchange->reply({status, std::move(body)}); }
  void reply(const list_page& page) const;

  /// Makes a message's envelope, with the caller and a POST's `Idempotency-Key`. It hashes the
  /// body, so call it before `take_body`. Without `then`, the actor's response is sent to the
  /// client.
  [[nodiscard]] message_envelope envelope(std::function<void(response)> then = {}) const;

  /// These refuse the request if there is no such thing in the caller's workspace.
  [[nodiscard]] automation_record automation_named(std::string_view name) const;
  [[nodiscard]] run_record run_named(std::string_view id) const;
  /// Only checks that it is a run's id.
  [[nodiscard]] run_id run_id_named(std::string_view id) const;
};

inline constexpr std::string_view unknown_key =
    "That is not an API key of this server, or it has been revoked.";

/// Refuses with 503 while this node's workspace cache may be out of date.
void require_current(const api_call& call);
/// Refuses with 401, or with 503 if this node's workspace cache may be out of date.
[[noreturn]] void refuse_credential(const api_call& call, std::string_view reason);

/// As `engine::write_blobs`. Refuses with 503 if there is no room for them.
[[nodiscard]] blob_pin store_blobs(const api_call& call, const new_blobs& made);
/// Holds the pin until the message has its response.
message_envelope keeping(blob_pin pin, message_envelope envelope);

/// Sends a command to the automation whose name is the first in the path.
void tell_automation(const api_call& call, automation_command command, message_envelope envelope);

void tell_workspace(const api_call& call, workspace_command command);

/// Makes a POST idempotent that no single actor decides. Runs `work` unless the `Idempotency-Key`
/// already has a response, and replies with the first response that was stored.
void respond_once(const api_call& call,
                  std::function<void(api_call&, std::function<void(response)> done)> work);

} // namespace reeve::api
