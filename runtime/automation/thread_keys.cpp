#include "runtime/automation/thread_keys.hpp"

#include "runtime/automation/grouping.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/records/thread.hpp"

namespace reeve {
namespace {

group_key thread_key_of(automation_context& automation, const run_request& shown,
                        const prepared_payload* prepared) {
  if (!shown.trigger.visitor.empty())
    return {thread_key_of_visitor(shown.trigger.visitor)};
  const auto& rule = automation.definition().thread;
  if (!rule || !rule->key)
    return {};
  return prepared != nullptr ? prepared->thread : group_of(automation, "thread", rule->key, shown);
}

/// A retry answers the message that its first try stands for.
bool is_listed_in_chat(const run_record& run) {
  return !run.trigger.visitor.empty() && !run.retry_of;
}

} // namespace

std::string thread_key_of_visitor(std::string_view visitor) {
  // No text begins with this byte, so no `thread.key` of an earlier version gives the same name.
  return sha256("\xff" + std::string{visitor}).substr(0, group_name_bytes);
}

std::string seat_by_key(automation_context& automation, run_record& header,
                        const run_request& shown, const prepared_payload* prepared) {
  auto key = thread_key_of(automation, shown, prepared);
  if (key.name.empty() || header.dry_run)
    return header.thread ? "" : std::move(key.fault);
  const auto known =
      load<keyed_thread>(automation.ctx.rows, keys::thread_key(automation.id(), key.name));
  // Its agents will be given the history, and with it whatever outsiders have written there.
  if (known && known->is_tainted && !header.trigger.is_tainted())
    header.trigger.is_second_hand = true;
  // A retry stays in its thread, which is another if the key has been edited since.
  if (header.thread && (!known || known->stamp != header.thread->id.stamp))
    return {};
  header.thread = {.id = {known ? known->stamp : automation.next_stamp(), automation.id()},
                   .continues = true};
  header.thread_key = std::move(key.name);
  return {};
}

void keep_thread_key(automation_context& automation, const run_record& header) {
  if (header.thread_key.empty())
    return;
  auto& rows = automation.ctx.rows;
  auto key = keys::thread_key(automation.id(), header.thread_key);
  auto thread =
      load<keyed_thread>(rows, key).value_or(keyed_thread{header.thread.value().id.stamp});
  ++thread.runs;
  thread.is_tainted |= header.trigger.is_tainted();
  rows.put(std::move(key), thread);
  if (is_listed_in_chat(header))
    rows.put_bytes(keys::chat_run(header.id, header.thread_key), encoder{}.bytes);
}

void forget_thread_keys(automation_context& automation, const std::vector<run_record>& runs) {
  auto& rows = automation.ctx.rows;
  std::vector<std::string> counted;
  for (const auto& run : runs) {
    if (run.thread_key.empty())
      continue;
    counted.push_back(keys::thread_key(automation.id(), run.thread_key));
    if (is_listed_in_chat(run))
      rows.erase(keys::chat_run(run.id, run.thread_key));
  }
  rows.prefetch(counted);
  for (auto& key : counted) {
    if (auto thread = load<keyed_thread>(rows, key); thread && --thread->runs > 0)
      rows.put(std::move(key), *thread);
    else
      rows.erase(std::move(key));
  }
}

} // namespace reeve
