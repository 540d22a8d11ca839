#pragma once

#include "runtime/base/vault.hpp"
#include "runtime/model/automation.hpp"
#include "runtime/policy/masker.hpp"
#include "runtime/records/automation.hpp"
#include "runtime/records/workspace.hpp"

#include "runtime/definition/document.hpp"
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

namespace reeve {

struct step_table;

/// A stored version, ready to run.
struct automation_version {
  automation_definition definition;
  std::vector<reference> references;
  bool by_admin = false;
  std::shared_ptr<const masker> credentials; ///< The inline ones that its steps are given.
  std::size_t weight = 0;                    ///< A guess at its size in memory.
  diagnostics admin_only;                    ///< As in `checked`.
  /// Why it no longer validates, or empty. `definition` then has only the parts that still do, and
  /// must not be run.
  std::string fault;
};

using version_ptr = std::shared_ptr<const automation_version>;

/// Keeps the versions in use, so that each is parsed once. A stored version never changes,
/// so this is never stale. Safe on any thread.
class definition_cache {
public:
  /// `sealer` and `kinds` must outlive the cache.
  definition_cache(const vault& sealer, const step_table& kinds, std::size_t most_bytes)
      : sealer_(&sealer), kinds_(&kinds), most_weight_(most_bytes) {}

  /// For a series of checks, replies or polls, this gives the definition that those runs follow.
  version_ptr get(row_source& rows, automation_id automation, std::uint32_t version);
  /// Call this after writes were lost, since a version read from them may yet be saved differently.
  void clear();
  /// How often `get` has had to parse a version.
  [[nodiscard]] std::uint64_t parsed() const { return parsed_; }

private:
  using shelf = std::map<std::pair<automation_id, std::uint32_t>, version_ptr>;

  /// Moves what is likely to be of no more use to `dropped`, until `added` fits.
  void make_room(const shelf::key_type& added, std::size_t weight, shelf& dropped);

  const vault* sealer_;
  const step_table* kinds_;
  std::size_t most_weight_;
  std::atomic<std::uint64_t> parsed_{0};
  std::mutex mutex_;
  shelf kept_;
  std::size_t weight_ = 0;
  std::uint64_t next_to_drop_ = 0; ///< A place among the automations' ids.
};

inline bool is_visible(const automation_record& automation, const member_record& reader) {
  return automation.workspace == reader.workspace && automation.is_open_to(reader.number);
}

/// None if there is no such automation, or it has been deleted.
std::optional<automation_record> find_automation(row_source& rows, automation_id id);
std::optional<automation_record> find_automation(row_source& rows, workspace_id workspace,
                                                 std::string_view name);

} // namespace reeve
