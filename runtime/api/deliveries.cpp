#include "runtime/api/deliveries.hpp"

#include "runtime/api/run_values.hpp"
#include "runtime/base/object_writer.hpp"
#include "runtime/records/keys.hpp"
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

large_text view_whole_delivery(row_source& rows, const delivery_id& id,
                               const delivery_record& delivery, std::string_view automation,
                               const masker& secrets, preview_size most) {
  object_writer fields{view_delivery(id, delivery, automation)};
  const auto stored = payload_of(rows, id, delivery);
  if (!stored)
    return fields.finish();
  fields.raw("headers", masked_json(stored->headers, secrets))
      .raw("query", stored->query.empty() ? "{}" : masked_json(stored->query, secrets));
  streamed_text view;
  add_unclosed(view, fields.finish());
  view.add(R"(,"payload":)");
  const large_text payload = show_payload(rows, stored->body, secrets);
  if (add_value(view, rows, payload, most.for_single_value()))
    add_cut_mark(view, "payload", payload.size(), "/v1/deliveries/" + to_string(id) + "/payload");
  view.add("}");
  return std::move(view).join();
}

} // namespace reeve
