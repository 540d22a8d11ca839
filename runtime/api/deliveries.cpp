#include "runtime/api/deliveries.hpp"

#include "runtime/base/object_writer.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {
namespace {

bool is_tick(const delivery_record& delivery) {
  return delivery.trigger.type == trigger_type::schedule ||
         delivery.trigger.type == trigger_type::continuous;
}

} // namespace

std::optional<delivery_record> find_delivery(row_source& rows, const delivery_id& id, instant now) {
  if (id.stamp <= now - delivery_log_span)
    return std::nullopt;
  return load<delivery_record>(rows, keys::delivery(id));
}

std::optional<payload_record> payload_of(row_source& rows, const delivery_id& id,
                                         const delivery_record& delivery) {
  if (is_tick(delivery))
    return payload_record{};
  if (delivery.body_kept)
    return load<payload_record>(rows, keys::delivery_body(id));
  if (delivery.run)
    return load<payload_record>(rows, keys::part(*delivery.run, keys::run_part::payload));
  return std::nullopt;
}

std::string view_delivery(const delivery_id& id, const delivery_record& delivery,
                          std::string_view automation) {
  return object_writer{}
      .text("id", to_string(id))
      .text("automation", automation)
      .text("type", delivery.is_replay ? "replay" : name_of(delivery.trigger.type))
      .time("time", delivery.is_replay ? id.stamp : delivery.trigger.time)
      .text("outcome", name_of(delivery.outcome))
      .text("reason", delivery.reason)
      .text_or_null("run_id", delivery.run ? to_string(*delivery.run) : "")
      .text_or_null("event", delivery.trigger.event)
      .text_or_null("delivery_id", delivery.trigger.sender_id)
      .boolean("replayable", is_tick(delivery) || delivery.body_kept || delivery.run)
      .finish();
}

std::string view_whole_delivery(row_source& rows, const delivery_id& id,
                                const delivery_record& delivery, std::string_view automation,
                                const masker& secrets) {
  object_writer view{view_delivery(id, delivery, automation)};
  if (const auto stored = payload_of(rows, id, delivery))
    view.raw("headers", masked_json(stored->headers, secrets))
        .raw("query", stored->query.empty() ? "{}" : masked_json(stored->query, secrets))
        .raw("payload", masked_json(to_json(*decode_stored(rows, stored->body)), secrets));
  return view.finish();
}

std::string masked_json(std::string text, const masker& secrets) {
  if (!secrets.finds(text))
    return text;
  // Masked as text, it may no longer be JSON.
  auto value = stored_json(text);
  secrets.hide(value);
  return to_json(value);
}

} // namespace reeve
