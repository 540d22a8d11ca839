#include "runtime/automation/collecting.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/object_writer.hpp"

namespace reeve {
namespace {

std::uint64_t weight_of(const payload_record& payload) {
  constexpr std::uint64_t usual_compression = 32;
  return payload.body.bytes.size() *
         (payload.body.content_encoding.empty() ? 1 : usual_compression);
}

void gather(context& ctx, const std::vector<payload_record>& payloads, payload_record& last) {
  std::vector<std::string> shown;
  std::vector<std::string> whole;
  std::optional<std::uint32_t> oldest_version;
  last.files.clear();
  for (const auto& payload : payloads) {
    last.files.insert(last.files.end(), payload.files.begin(), payload.files.end());
    shown.push_back(to_json(parse_stored(ctx.rows, payload.body)));
    whole.push_back(shown.back());
    if (payload.sealed.empty())
      continue;
    const auto opened = open_payload(ctx.rows, payload, ctx.node.sealer());
    whole.back() = to_json(parse_stored(ctx.rows, opened.record.body));
    oldest_version = oldest_version.value_or(opened.version);
  }
  if (oldest_version) {
    auto came = last.sealed.empty() ? last : open_payload(ctx.rows, last, ctx.node.sealer()).record;
    // What is sealed must not name a blob, since nothing would keep that from being swept.
    came.body.bytes = came.body.bytes.read(ctx.rows);
    came.burst = json_list(whole);
    came.files = last.files;
    last.sealed = ctx.node.sealer().seal(encode(true_payload{*oldest_version, std::move(came)}));
  }
  last.burst = json_list(shown);
}

} // namespace

bool has_room_in(const burst_record& burst, const payload_record& next) {
  return burst.collected == 0 || (burst.collected < limits::payloads_in_burst &&
                                  burst.collected_bytes + weight_of(next) <= limits::burst_bytes);
}

void collect(automation_context& automation, const std::string& topic, burst_record& burst,
             const payload_record& payload) {
  automation.ctx.rows.put(keys::burst_payload(automation.id(), topic, burst.collected++), payload);
  burst.collected_bytes += weight_of(payload);
}

void take_collected(automation_context& automation, const std::string& topic,
                    const burst_record& burst, payload_record& last) {
  auto& ctx = automation.ctx;
  std::vector<std::string> rows;
  rows.reserve(burst.collected);
  for (std::uint64_t number = 0; number < burst.collected; ++number)
    rows.push_back(keys::burst_payload(automation.id(), topic, number));
  try {
    // Past a limit, the burst gets a run that fails and says so.
    if (!rows.empty() && !ctx.over_limit)
      gather(ctx, load_all_existing<payload_record>(ctx.rows, rows), last);
  } catch (const resource_limit& limit) {
    throw step_over_limit{limit, {}, false};
  }
  for (auto& key : rows)
    ctx.rows.erase(std::move(key));
}

} // namespace reeve
