#include "runtime/records/keys.hpp"

#include "runtime/base/digest.hpp"

namespace reeve::keys {
namespace {

/// Enough for most keys, so that building one allocates once.
constexpr std::size_t usual_size = 47;

std::string start(shard_id shard, family which) {
  std::string key;
  key.reserve(usual_size);
  key.push_back(static_cast<char>(shard));
  key.push_back(static_cast<char>(which));
  return key;
}

std::string with(std::string key, std::uint64_t number) {
  append_number(key, number);
  return key;
}

std::string with(std::string key, instant time) {
  return with(std::move(key), time.time_since_epoch().count());
}

std::string with(std::string key, std::string_view bytes) {
  key += bytes;
  return key;
}

template <class Owner>
std::string owned(Owner owner, family which) {
  return with(start(shard_of(home_of(owner)), which), static_cast<std::uint64_t>(owner));
}

std::string outbox_key(const outbox_record& sent, family which, bool at_far_end) {
  const auto home = at_far_end ? sent.far_end() : home_of(sent.run.automation);
  return with(with(start(shard_of(home), which), to_bytes(sent.run)), sent.number) +
         static_cast<char>(sent.kind);
}

instant day_of(instant time) {
  return std::chrono::floor<std::chrono::days>(time);
}

std::string index_start(const index& list, shard_id shard, char scope) {
  constexpr std::uint8_t any_status = 0xff;
  return start(shard, list.passing ? family::passing_index : family::lasting_index) +
         static_cast<char>(list.lists) + static_cast<char>(list.status.value_or(any_status)) +
         scope;
}

} // namespace

family family_of(std::string_view key) {
  return static_cast<family>(key.at(1));
}

key_range whole_family(shard_id shard, family which) {
  return key_range::with_prefix(start(shard, which));
}

key_range rows_of(automation_id owner, family which) {
  return key_range::with_prefix(owned(owner, which));
}

std::string filling() {
  return start(0, family::filling);
}

std::string workspace(workspace_id id) {
  return owned(id, family::workspace);
}

std::string member(workspace_id id, std::uint64_t number) {
  return with(owned(id, family::member), number);
}

std::string api_key(workspace_id id, std::uint64_t number) {
  return with(owned(id, family::api_key), number);
}

std::string resource(workspace_id id, resource_kind kind, std::string_view name) {
  return with(owned(id, family::resource) + static_cast<char>(kind), name);
}

workspace_id workspace_in(std::string_view key) {
  return static_cast<workspace_id>(number_at(key, 2));
}

std::string seats(workspace_id id) {
  return owned(id, family::seats);
}

std::string spread(shard_id shard, family which, workspace_id id) {
  return with(start(shard, which), static_cast<std::uint64_t>(id));
}

std::string listeners(shard_id shard, workspace_id id, std::string_view connector) {
  return with(spread(shard, family::listener, id), connector) + '\0';
}

std::string day_counter(workspace_id id, instant time, std::string_view automation) {
  return with(with(owned(id, family::counter) + 'd', day_of(time)), automation);
}

std::string month_counter(workspace_id id, instant time) {
  using namespace std::chrono;
  const year_month_day date{floor<days>(time)};
  return with(owned(id, family::counter) + 'm', instant{sys_days{date.year() / date.month() / 1}});
}

std::string total_counter(workspace_id id) {
  return owned(id, family::counter) + 't';
}

std::string reservation(workspace_id id, const run_id& run, std::uint64_t number) {
  return with(with(owned(id, family::reservation), to_bytes(run)), number);
}

std::string budget_queue(workspace_id id, const std::optional<std::string>& automation) {
  return owned(id, family::budget_queue) + (automation ? 'a' + *automation : "w") + '\0';
}

std::string budget_request(const std::string& queue_key, std::uint64_t number) {
  return with(queue_key, number) + 'r';
}

bool is_budget_request(std::string_view key) {
  return key.ends_with('r');
}

std::string usage(workspace_id id, instant time) {
  return with(owned(id, family::usage), day_of(time));
}

std::string usage(workspace_id id, instant time, std::string_view automation,
                  std::string_view model) {
  return with(with(usage(id, time), automation) + '\0', model);
}

std::string outbox(const outbox_record& sent) {
  return outbox_key(sent, family::outbox, sent.is_for_run());
}

std::string received(const outbox_record& sent) {
  return outbox_key(sent, family::received, !sent.is_for_run());
}

std::string home(home_id id) {
  return with(start(shard_of(id), family::home), static_cast<std::uint64_t>(id));
}

std::string automation_name(workspace_id id, std::string_view name) {
  const auto key = start(shard_of(home_of(id, name)), family::automation_name);
  return with(with(key, static_cast<std::uint64_t>(id)), name);
}

std::string automation(automation_id id) {
  return owned(id, family::automation);
}

std::string version(automation_id id, std::uint64_t number) {
  return with(owned(id, family::version), number);
}

std::string activity(automation_id id) {
  return owned(id, family::activity);
}

std::string trust(automation_id id) {
  return owned(id, family::trust);
}

std::string concurrency_group(automation_id id, std::string_view name) {
  return with(owned(id, family::concurrency_group), name);
}

std::string queue_place(automation_id id, std::string_view name, std::uint64_t number) {
  return with(with(owned(id, family::queue), name), number);
}

std::string burst(automation_id id, std::string_view topic) {
  return with(owned(id, family::burst), topic);
}

std::string burst_payload(automation_id id, std::string_view topic) {
  return burst(id, topic) + 'p';
}

std::string burst_payload(automation_id id, std::string_view topic, std::uint64_t number) {
  return with(burst_payload(id, topic), number);
}

std::string digest_of_key(std::string_view key) {
  constexpr std::size_t digest_bytes = 16;
  return sha256(key).substr(0, digest_bytes);
}

std::string state(automation_id id, std::string_view digest) {
  return with(owned(id, family::state), digest);
}

std::string once_keys(automation_id id) {
  return owned(id, family::once_key) + 'k';
}

std::string once_key(automation_id id, std::string_view step, std::string_view digest) {
  return with(with(once_keys(id), step) + '\0', digest);
}

std::string once_restores(automation_id id, std::string_view step) {
  return with(owned(id, family::once_key) + 'r', step);
}

std::string seen(automation_id id, std::string_view digest) {
  return with(owned(id, family::seen), digest);
}

std::string delivery(const delivery_id& id) {
  return with(owned(id.automation, family::delivery), id.stamp);
}

std::string delivery_body(const delivery_id& id) {
  return with(owned(id.automation, family::delivery_body), id.stamp);
}

std::string idempotency(shard_id shard, std::string_view digest) {
  return with(start(shard, family::idempotency), digest);
}

std::string poll(automation_id id) {
  return owned(id, family::poll);
}

std::string poll_id(automation_id id, std::string_view digest) {
  return with(owned(id, family::poll_item) + 'i', digest);
}

std::string poll_sample(automation_id id) {
  return owned(id, family::poll_item) + 's';
}

std::string polled_item(const run_id& poll, std::uint64_t number) {
  return part(poll, run_part::polled, {}, number);
}

std::string thread(const thread_id& id) {
  return with(owned(id.automation, family::thread), id.stamp);
}

std::string thread_entry(const thread_id& id, std::uint64_t number) {
  return with(with(owned(id.automation, family::thread_entry), id.stamp), number);
}

std::string thread_key(automation_id id, std::string_view name) {
  return with(owned(id, family::thread_key), name);
}

std::string chat_run(const run_id& run, std::string_view name) {
  return with(thread_key(run.automation, name), run.stamp);
}

std::string watcher(automation_id id) {
  return owned(id, family::watcher);
}

std::string notebook(automation_id id) {
  return owned(id, family::notebook);
}

std::string check(const run_id& id) {
  return with(owned(id.owner(), family::check), id.stamp);
}

std::string receiver::prefix(shard_id shard, family which) const {
  return with(spread(shard, which, workspace) + static_cast<char>(kind), name) + '\0';
}

receiver receiver::of(std::string_view dispatch_key) {
  const auto rest = dispatch_key.substr(rest_offset + 1);
  return {workspace_in(dispatch_key), static_cast<resource_kind>(dispatch_key.at(rest_offset)),
          std::string{rest.substr(0, rest.find('\0'))}};
}

std::string timer(const timer_record& due) {
  return timers_from(shard_of(home_of(due.subject.automation)), due.due) + to_bytes(due.subject) +
         static_cast<char>(due.kind) + due.topic;
}

std::string timers_from(shard_id shard, instant time) {
  return with(start(shard, family::timer), time);
}

std::string run(const run_id& id) {
  return with(owned(id.automation, family::run), id.stamp);
}

std::string parts(const run_id& id) {
  return with(owned(id.automation, family::run_part), id.stamp);
}

std::string part(const run_id& id, run_part which, std::string_view name) {
  return with(parts(id) + static_cast<char>(which), name);
}

std::string part(const run_id& id, run_part which, std::string_view name, std::uint64_t number) {
  return with(part(id, which, name) + '\0', number);
}

std::string approval(const approval_id& id) {
  return with(part(id.run, run_part::approval), id.stamp);
}

std::string file_holders(shard_id shard, std::string_view file) {
  return with(start(shard, family::file_holder), file) + '\0';
}

std::string file_holder(std::string_view file, const run_id& run) {
  return with(file_holders(shard_of(home_of(run.automation)), file), to_bytes(run));
}

std::string upload(workspace_id id, std::uint64_t member, std::string_view file) {
  return with(with(owned(id, family::upload), member), file);
}

index index::of(run_status status) {
  return {subject::run, static_cast<std::uint8_t>(status), !has_ended(status)};
}

index index::of(approval_status status) {
  return {subject::approval, static_cast<std::uint8_t>(status), status == approval_status::pending};
}

std::string index::prefix(shard_id shard) const {
  return index_start(*this, shard, 'w');
}

std::string index::prefix(shard_id shard, workspace_id within) const {
  return with(prefix(shard), static_cast<std::uint64_t>(within));
}

std::string index::prefix(automation_id within) const {
  return with(index_start(*this, shard_of(home_of(within)), 'a'),
              static_cast<std::uint64_t>(within));
}

} // namespace reeve::keys
