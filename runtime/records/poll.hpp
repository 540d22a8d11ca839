#pragma once

#include "runtime/records/run.hpp"

/// What a `type: poll` automation keeps. One poll is open at a time, so its run and its automation
/// take turns at these rows.
namespace reeve {

/// The steps of a poll's run, under ids that no definition can use.
inline constexpr std::string_view poll_read_id = "$read";
inline constexpr std::string_view poll_parse_id = "$parse";
inline constexpr std::string_view poll_items_id = "$items";

/// How long an id is kept after it was last listed, at least.
inline constexpr duration poll_id_span = std::chrono::days{400};

/// What a poll's run made of its list.
struct poll_findings {
  std::uint32_t listed = 0;
  std::uint32_t fresh = 0; ///< How many items wait for a run, each in a row of the poll's.
  bool was_paged = false;
  bool lacks_newest = false;           ///< The list goes on past what was read, with newer items.
  std::optional<instant> service_time; ///< From the reply's `Date`.
  std::string fault;                   ///< Why some items can start no run. Masked.

  static auto fields(auto& self) {
    return std::tie(self.listed, self.fresh, self.was_paged, self.lacks_newest, self.service_time,
                    self.fault);
  }
};

/// The id of an item that has had its run, or was there before the first poll.
struct poll_id_record {
  std::string read;    ///< The digest of the read that listed it.
  std::string content; ///< A digest of the item.
  instant kept_until;

  /// It is kept a little longer than it must be, so that it is seldom written again.
  static poll_id_record listed_at(instant now, std::string read, std::string content) {
    return {std::move(read), std::move(content), now + poll_id_span + std::chrono::days{7}};
  }
  static auto fields(auto& self) { return std::tie(self.read, self.content, self.kept_until); }
};

/// An item, ready to be a run's stimulus.
struct polled_item {
  std::string id_digest;
  std::string content; ///< As in `poll_id_record`.
  std::string shown_id;
  payload_record payload;
  std::string warning; ///< For its run.

  static auto fields(auto& self) {
    return std::tie(self.id_digest, self.content, self.shown_id, self.payload, self.warning);
  }
};

/// The newest item that a poll has listed, for people to look at and for dry runs.
struct poll_sample {
  polled_item item;
  std::uint32_t version = 0;
  instant kept_until;

  static auto fields(auto& self) { return std::tie(self.item, self.version, self.kept_until); }
};

/// One poll, from its read until its last item has a run.
struct poll_attempt {
  instant stamp; ///< Of its run.
  instant began_at;
  std::uint32_t version = 0;
  std::string read;           ///< As in `poll_id_record`.
  std::uint32_t restores = 0; ///< As in `automation_record`, when it began.
  instant since;
  bool notes_only = false;
  std::optional<instant> asked_as;    ///< If it is by hand: the stamp that its asker waits for.
  std::optional<poll_findings> found; ///< None until its read has succeeded.
  std::uint32_t started = 0;
  std::uint32_t left = 0; ///< Items that `on_limit: skip` turned away, for a later poll.
  instant held_until;     ///< While the automation's queue is full.
  std::optional<run_error> error;
  std::vector<std::string> warnings;
  instant ended_at;

  [[nodiscard]] std::uint32_t waiting() const { return found ? found->fresh - started - left : 0; }
  static auto fields(auto& self) {
    return std::tie(self.stamp, self.began_at, self.version, self.read, self.restores, self.since,
                    self.notes_only, self.asked_as, self.found, self.started, self.left,
                    self.held_until, self.error, self.warnings, self.ended_at);
  }
};

/// Where the polls of one read have got to.
struct poll_position {
  std::string read; ///< As in `poll_id_record`. Empty until a poll has succeeded.
  instant since;
  instant covered_once;   ///< What `since` would be, if one reading of the list could be trusted.
  instant earliest_since; ///< Older items were never noted, so they must not be asked for.
  instant read_at;        ///< When the last poll that succeeded began.
  std::uint32_t listed = 0;

  static auto fields(auto& self) {
    return std::tie(self.read, self.since, self.covered_once, self.earliest_since, self.read_at,
                    self.listed);
  }
};

struct poll_record {
  poll_position position;
  /// As in `automation_record`. While that is higher, ids may have been lost with a restore.
  std::uint32_t restores = 0;
  std::uint32_t failures = 0; ///< In a row.
  std::optional<poll_attempt> open;
  std::optional<instant> asked_for; ///< The stamp of a poll by hand that follows the open one.
  std::optional<poll_attempt> last;

  [[nodiscard]] bool is_under_way(instant stamp) const {
    return asked_for == stamp || (open && open->asked_as == stamp);
  }
  static auto fields(auto& self) {
    return std::tie(self.position, self.restores, self.failures, self.open, self.asked_for,
                    self.last);
  }
};

} // namespace reeve
