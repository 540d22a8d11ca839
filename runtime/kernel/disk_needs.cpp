#include "runtime/kernel/disk_needs.hpp"

namespace reeve {
namespace {

/// Few writes come once new work has stopped, so those up to this size need no room of their own.
constexpr std::uint64_t small_write = std::uint64_t{32} * 1024;

template <class... Commands>
bool is_one_of(const message& sent) {
  return std::visit(
      [](const auto& inner) {
        return std::visit(
            []<class Command>(const Command& /*command*/) {
              return (std::is_same_v<Command, Commands> || ...);
            },
            inner.command);
      },
      sent);
}

/// These make room, or decide for a run that waits, or are Reeve's own and have to take effect.
bool is_never_refused(const message& sent) {
  return envelope_of(sent).caller
             ? is_one_of<cancel_run, decide_approval, delete_automation, delete_thread>(sent)
             : !is_one_of<call_finished>(sent);
}

} // namespace

bool is_new_work(const message& sent) {
  return is_one_of<start_run, retry_run, take_delivery, replay_delivery, start_thread,
                   message_thread, check_now, message_watcher, poll_now, take_tool_call>(sent);
}

disk_use disk_use_of(const context& ctx, const message& sent, std::uint64_t bytes) {
  if (is_new_work(sent))
    return disk_use::new_work;
  // A result that waits in memory would be lost with a node that stops.
  const bool is_last_chance = ctx.lease.draining && is_one_of<call_finished>(sent);
  // After a shortage the decision begins no step, so it cannot be made any smaller.
  return bytes <= small_write || is_last_chance || (ctx.shortage && is_never_refused(sent))
             ? disk_use::any
             : disk_use::large_write;
}

void require_room_for_rows(context& ctx, const message& sent) {
  const auto& disk = ctx.node.store_disk();
  const auto bytes = ctx.rows.bytes_written();
  if (bytes == 0 || disk.has_room_for(disk_use::new_work, bytes))
    return;
  // The store has a reserve for the rows that must be written.
  if (const auto use = disk_use_of(ctx, sent, bytes); use != disk_use::any)
    disk.require_room_for(use, bytes);
}

} // namespace reeve
