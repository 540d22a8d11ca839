#include "runtime/cache/definition_cache.hpp"

#include "runtime/cache/stored_definitions.hpp"
#include "runtime/definition/automation.hpp"
#include "runtime/definition/salvage.hpp"
#include "runtime/expression/patterns.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {
namespace {

version_ptr read_version(const saved_definition& saved, run_role role, const vault& sealer,
                         const step_table& kinds) {
  const auto source = stored_document(saved, sealer);
  const pattern_tally patterns{pattern_tally::source::stored};
  auto found = salvage<automation_definition>(
      source, [&kinds](const document& left) { return read_automation(left, {}, kinds); });
  auto read = std::move(found.read).value_or(checked_automation{});
  if (role == run_role::poll) {
    read.definition = kinds.as_poll(std::move(read.definition));
  } else if (role != run_role::work) {
    read.definition = role == run_role::check ? kinds.as_check(std::move(read.definition))
                                              : kinds.as_reply(std::move(read.definition));
    read.references.clear();
  }
  auto credentials = std::make_shared<masker>();
  for (const auto& [name, text] : source.kept)
    credentials->add(text,
                     name == "signing_secret" || name == "verify_token" ? long_secret_bytes : 1);
  return std::make_shared<automation_version>(automation_version{
      std::move(read.definition), std::move(read.references), saved.has_admin_rights(),
      std::move(credentials), 2048 + 8 * saved.resolved.size() + patterns.bytes(),
      std::move(read.admin_only), std::move(found.fault)});
}

saved_definition load_version(row_source& rows, automation_id automation, std::uint32_t version) {
  const auto load_one = [&](std::uint32_t number) {
    return load_existing<saved_definition>(rows, keys::version(owner_of(automation), number));
  };
  auto saved = load_one(version);
  // A watcher's model takes its title and description as orders, so it gets the admin's.
  return saved.relabels != 0 && role_of(automation) == run_role::check ? load_one(saved.relabels)
                                                                       : saved;
}

} // namespace

version_ptr definition_cache::get(row_source& rows, automation_id automation,
                                  std::uint32_t version) {
  const std::pair key{automation, version};
  // It is freed after the lock has been released.
  shelf dropped;
  std::unique_lock lock{mutex_};
  if (const auto found = kept_.find(key); found != kept_.end())
    return found->second;
  lock.unlock();
  auto read =
      read_version(load_version(rows, automation, version), role_of(automation), *sealer_, *kinds_);
  ++parsed_;
  lock.lock();
  if (!kept_.contains(key)) {
    make_room(key, read->weight, dropped);
    weight_ += read->weight;
    kept_.emplace(key, read);
  }
  return read;
}

void definition_cache::make_room(const shelf::key_type& added, std::size_t weight, shelf& dropped) {
  const auto drop = [&](shelf::iterator entry) {
    weight_ -= entry->second->weight;
    dropped.insert(kept_.extract(entry));
  };
  // Only unfinished runs need earlier versions, and they bring back those that they do.
  for (auto earlier = kept_.lower_bound({added.first, 0});
       earlier != kept_.end() && earlier->first < added;)
    drop(earlier++);
  // If the least recently used went, automations that take turns and do not all fit would miss
  // every time. Ids begin with a hash, so this picks one as if at random.
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  while (!kept_.empty() && weight_ + weight > most_weight_) {
    next_to_drop_ += golden_ratio;
    const auto next = kept_.lower_bound({static_cast<automation_id>(next_to_drop_), 0});
    drop(next == kept_.end() ? kept_.begin() : next);
  }
}

void definition_cache::clear() {
  shelf dropped;
  const std::lock_guard lock{mutex_};
  dropped.swap(kept_);
  weight_ = 0;
}

std::optional<automation_record> find_automation(row_source& rows, automation_id id) {
  auto found = load<automation_record>(rows, keys::automation(owner_of(id)));
  if (found && found->state == automation_state::deleted)
    found.reset();
  return found;
}

std::optional<automation_record> find_automation(row_source& rows, workspace_id workspace,
                                                 std::string_view name) {
  const auto id = load<automation_id>(rows, keys::automation_name(workspace, name));
  return id ? find_automation(rows, *id) : std::nullopt;
}

} // namespace reeve
