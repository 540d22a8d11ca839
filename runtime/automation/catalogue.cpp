#include "runtime/automation/catalogue.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"
#include "runtime/workspace/saving.hpp"

namespace reeve {
namespace {

constexpr std::size_t shelf_weight = 8 * limits::megabyte;

version_ptr read_version(row_source& rows, automation_id automation, std::uint32_t version) {
  auto saved = load_existing<saved_definition>(rows, keys::version(automation, version));
  auto read = read_automation(stored_document(saved), {});
  if (!read)
    throw unreadable_row{"a stored definition cannot be read: " + read.error().front().message};
  const auto weight = 2048 + 8 * saved.resolved.size();
  return std::make_shared<automation_version>(
      automation_version{std::move(read->definition), std::move(read->references),
                         std::move(saved.sealed_credential), weight});
}

} // namespace

version_ptr catalogue::get(row_source& rows, automation_id automation, std::uint32_t version) {
  const std::pair key{automation, version};
  std::unique_lock lock{mutex_};
  if (const auto found = recent_.find(key); found != recent_.end())
    return found->second;
  version_ptr found;
  if (const auto old = older_.extract(key)) {
    found = old.mapped();
  } else {
    lock.unlock();
    found = read_version(rows, automation, version);
    lock.lock();
  }
  if (recent_weight_ > shelf_weight) {
    older_ = std::exchange(recent_, {});
    recent_weight_ = 0;
  }
  recent_weight_ += found->weight;
  recent_.emplace(key, found);
  return found;
}

std::optional<automation_record> find_automation(row_source& rows, automation_id id) {
  auto found = load<automation_record>(rows, keys::automation(id));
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
