#pragma once

#include "runtime/base/time.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace reeve {

/// The IANA spelling of a zone given in any letter case, or a fault that suggests one.
result<std::string> canonical_zone(std::string_view name);

/// A five-field cron expression in a time zone, by cronie's rules.
/// Immutable, cheap to copy and safe on any thread.
class cron_schedule {
public:
  /// Refuses a malformed expression, an unknown zone and a date that never comes.
  static result<cron_schedule> parse(std::string_view expression, std::string_view zone);

  /// The first slot strictly after `after`, or `never`.
  [[nodiscard]] instant next_after(instant after) const;
  /// The least time between two slots, daylight saving aside.
  [[nodiscard]] duration shortest_period() const;
  /// In plain English, such as "At 09:00, Monday to Friday (Europe/Dublin)".
  [[nodiscard]] std::string describe() const;

  struct fields;

private:
  std::shared_ptr<const fields> fields_;
};

struct schedule_preset {
  std::string_view name;
  std::string_view cron;
};

std::span<const schedule_preset> schedule_presets();

} // namespace reeve
