#pragma once

#include "runtime/kernel/messages.hpp"
#include "runtime/kernel/node.hpp"

#include <optional>
#include <span>

namespace reeve {

/// One version of an automation that a payload is for.
struct recipient {
  automation_id automation{};
  std::uint32_t number = 0;
  version_ptr version;
};

/// Whether a payload of that size is better stored once, as a blob, than in each recipient's rows.
bool is_worth_sharing(std::size_t bytes, std::size_t recipients);

/// Does all the work on a large payload before its decisions, so that no automation's other
/// messages wait for it. The payload is searched, sealed and hashed once for all recipients that
/// hide the same in it. Any method may throw `resource_limit`.
class payload_preparer {
public:
  /// `came` names no blob. The other arguments must outlive this.
  payload_preparer(const node_context& node, row_source& rows, const workspace_view& workspace,
                   payload_record came, const json::value& value, std::span<const recipient> all);

  /// The payload as that recipient stores it.
  payload_record stored_for(const recipient& to);
  std::shared_ptr<prepared_payload> prepare(const recipient& to, const trigger_facts& trigger);
  /// Also makes the reason in `accepted.filtered` fit for the log. It reads no `accepted.payload`.
  std::shared_ptr<prepared_payload> prepare(const recipient& to, accepted_delivery& accepted,
                                            instant now);

  /// All that the results name. They must be stored before any of those is sent.
  [[nodiscard]] const new_blobs& blobs() const { return blobs_; }

private:
  struct guarded {
    payload_record stored;
    payload_value shown; ///< Null if nothing is hidden.
  };

  const guarded& guard_for(const recipient& to);
  const guarded& choose_guard(const recipient& to);
  guarded guard(masker given);
  large_text to_blobs(const large_text& text);
  std::shared_ptr<prepared_payload> prepare_for_log(const recipient& to,
                                                    const trigger_facts& trigger);

  const node_context* node_;
  row_source* rows_;
  const workspace_view* workspace_;
  payload_record came_;
  const json::value* value_;
  std::size_t recipients_;
  bool may_hold_given_ = false;   ///< A secret that some recipient's steps are given.
  std::optional<guarded> common_; ///< For recipients none of whose secrets it holds.
  /// For the latest of the others, and the secrets of that one.
  std::optional<guarded> special_;
  masker special_secrets_;
  const guarded* latest_ = nullptr;
  automation_id latest_for_{};
  std::optional<std::vector<std::string>> credentials_;
  new_blobs blobs_;
};

} // namespace reeve
