#include "runtime/api/state.hpp"

#include "runtime/api/paging.hpp"
#include "runtime/base/digest.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {

std::string view_state(row_source& rows, const state_record& record) {
  return object_writer{}
      .text("key", record.key)
      .raw("value", record.value.read(rows))
      .time("updated_at", record.changed_at)
      .time("expires_at", record.expires_at)
      .text_or_null("run_id", record.run ? to_string(*record.run) : "")
      .finish();
}

list_page list_state(row_source& rows, automation_id automation, instant now,
                     const page_request& wanted) {
  return fill_page(rows_under(rows, {keys::state(automation, {})}), wanted,
                   [&](const row& listed) -> std::optional<std::string> {
                     const auto record = decode<state_record>(listed.value);
                     return record.expires_at > now ? std::optional{view_state(rows, record)}
                                                    : std::nullopt;
                   });
}

list_page list_once_keys(row_source& rows, automation_id automation, std::string_view step,
                         std::optional<once_status> status, instant now,
                         const page_request& wanted) {
  const auto prefix =
      step.empty() ? keys::once_keys(automation) : keys::once_key(automation, step, {});
  return fill_page(
      rows_under(rows, {prefix}), wanted, [&](const row& listed) -> std::optional<std::string> {
        const auto record = decode<once_record>(listed.value);
        if (record.expires_at <= now || status.value_or(record.status) != record.status)
          return std::nullopt;
        const std::string_view key = listed.key;
        const auto own_step = step.empty() ? key.substr(0, key.find('\0')) : step;
        return object_writer{}
            .text("id", to_base32(key.substr(step.empty() ? own_step.size() + 1 : 0)))
            .text("step", own_step)
            .text("key", record.key)
            .text("status", name_of(record.status))
            .text("run_id", to_string(record.run))
            .time("updated_at", record.changed_at)
            .time("expires_at", record.expires_at)
            .finish();
      });
}

} // namespace reeve
