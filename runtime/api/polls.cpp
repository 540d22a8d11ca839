#include "runtime/api/polls.hpp"

#include "runtime/base/object_writer.hpp"
#include "runtime/records/keys.hpp"
#include "runtime/rows/codec.hpp"

namespace reeve {
namespace {

constexpr std::size_t largest_shown_item = std::size_t{64} * 1024;

std::string_view outcome_of(const poll_attempt& poll) {
  if (poll.error)
    return "failed";
  if (poll.notes_only)
    return "noted";
  return poll.found.value().fresh > 0 ? "found" : "nothing_new";
}

std::string_view phase_of(const poll_record& state) {
  if (state.open && state.open->found)
    return "starting";
  return state.open || state.asked_for ? "reading" : "idle";
}

std::string view_sample(row_source& rows, const polled_item& item) {
  const auto& text = item.payload.body.bytes;
  return object_writer{}
      .text("id", item.shown_id)
      .raw("value", text.size() <= largest_shown_item ? text.read(rows) : "")
      .finish();
}

} // namespace

std::string view_last_poll(const poll_record& state) {
  if (!state.last)
    return {};
  const auto& poll = *state.last;
  const auto found = poll.found.value_or(poll_findings{});
  object_writer view;
  view.text("outcome", outcome_of(poll))
      .time("started_at", poll.began_at)
      .time("ended_at", poll.ended_at)
      .time("since", poll.since)
      .number("listed", found.listed)
      .number("started", poll.started)
      .number("left", poll.left)
      .number("failures", state.failures)
      .raw("warnings", to_json(json::array(poll.warnings.begin(), poll.warnings.end())));
  if (!poll.error)
    return view.raw("error", {}).finish();
  return view
      .raw("error", object_writer{}
                        .text("cause", name_of(poll.error->cause))
                        .text("message", poll.error->message)
                        .finish())
      .finish();
}

std::string view_failed_poll(std::string_view automation, const poll_record& state) {
  return object_writer{view_last_poll(state)}.text("automation", automation).finish();
}

std::string view_polling(row_source& rows, const automation_record& automation,
                         const poll_record& state, instant now) {
  const auto activity =
      load<activity_record>(rows, keys::activity(automation.id)).value_or(activity_record{});
  const auto sample = find_poll_sample(rows, automation.id, now);
  return object_writer{}
      .text("automation", automation.name)
      .text("phase", phase_of(state))
      .number("waiting", state.open ? state.open->waiting() : 0)
      .time("next_poll_at", state.open ? never : activity.next_tick)
      .raw("last_poll", view_last_poll(state))
      .raw("newest_item", sample ? view_sample(rows, sample->item) : "")
      .finish();
}

std::optional<poll_sample> find_poll_sample(row_source& rows, automation_id automation,
                                            instant now) {
  auto sample = load<poll_sample>(rows, keys::poll_sample(automation));
  return sample && sample->kept_until > now ? std::move(sample) : std::nullopt;
}

} // namespace reeve
