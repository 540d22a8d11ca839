#include "runtime/automation/preparing.hpp"

#include "runtime/automation/delivery_texts.hpp"
#include "runtime/automation/grouping.hpp"
#include "runtime/automation/titles.hpp"
#include "runtime/automation/trigger_scope.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/records/sealed_payload.hpp"
#include "runtime/run/run_secrets.hpp"
#include "runtime/webhook/chains.hpp"

namespace reeve {

bool is_worth_sharing(std::size_t bytes, std::size_t recipients) {
  // A delivery's other rows take about as much as a smaller payload does.
  constexpr std::size_t least_shared = 2048;
  return recipients > 1 && bytes >= least_shared && bytes * recipients >= limits::megabyte;
}

payload_preparer::payload_preparer(const node_context& node, row_source& rows,
                                   const workspace_view& workspace, payload_record came,
                                   const json::value& value, std::span<const recipient> all)
    : node_(&node), rows_(&rows), workspace_(&workspace), came_(std::move(came)), value_(&value),
      recipients_(all.size()) {
  masker given;
  for (const auto& one : all)
    given.merge(given_secrets(workspace, *one.version));
  may_hold_given_ = holds_any(rows, came_, value, given);
}

const payload_preparer::guarded& payload_preparer::guard_for(const recipient& to) {
  if (latest_ == nullptr || latest_for_ != to.automation) {
    latest_ = nullptr;
    latest_ = &choose_guard(to);
    latest_for_ = to.automation;
  }
  return *latest_;
}

const payload_preparer::guarded& payload_preparer::choose_guard(const recipient& to) {
  masker given;
  if (may_hold_given_)
    given.merge(given_secrets(*workspace_, *to.version));
  if (special_ && given.hides_the_same_as(special_secrets_))
    return *special_;
  if (!holds_any(*rows_, came_, *value_, given))
    return common_ ? *common_ : common_.emplace(guard({}));
  special_.reset();
  special_secrets_ = given;
  return special_.emplace(guard(std::move(given)));
}

payload_preparer::guarded payload_preparer::guard(masker given) {
  given.include(workspace_->secrets());
  auto sealed = seal_payload(*rows_, came_, *value_, 0, std::move(given), node_->sealer());
  auto made =
      sealed ? guarded{std::move(sealed->stored), std::move(sealed->shown)} : guarded{came_};
  made.stored.body.bytes = to_blobs(made.stored.body.bytes);
  made.stored.sealed = to_blobs(made.stored.sealed);
  return made;
}

/// What a cut leaves of a text would be in the rows of every recipient, so a shared one stays
/// whole.
large_text payload_preparer::to_blobs(const large_text& text) {
  const auto least =
      is_worth_sharing(text.size(), recipients_) ? text.size() : node_->least_blob_bytes();
  return text.cut_into_blobs(least, blobs_);
}

payload_record payload_preparer::stored_for(const recipient& to) {
  auto stored = guard_for(to).stored;
  if (!stored.sealed.empty())
    stored.sealed = with_version(stored.sealed, to.number);
  return stored;
}

std::shared_ptr<prepared_payload> payload_preparer::prepare_for_log(const recipient& to,
                                                                    const trigger_facts& trigger) {
  return std::make_shared<prepared_payload>(
      prepared_payload{.version = to.number,
                       .resources_tag = workspace_->resources_tag,
                       .stored = stored_for(to),
                       .trigger = trigger,
                       .event_depth = depth_of_event(*value_)});
}

std::shared_ptr<prepared_payload> payload_preparer::prepare(const recipient& to,
                                                            const trigger_facts& trigger) {
  auto made = prepare_for_log(to, trigger);
  const auto masked = guard_for(to).shown;
  const auto& definition = to.version->definition;
  const trigger_scope shown{trigger, made->stored, masked ? *masked : *value_};
  const trigger_scope whole{trigger, came_, *value_};
  made->title = title_for(definition, trigger, masked ? *masked : *value_, shown);
  if (const auto& rule = definition.debounce)
    made->debounce = group_of("debounce", rule->key, shown, masked ? &whole : nullptr);
  if (const auto& rule = definition.concurrency)
    made->concurrency = group_of("concurrency", rule->key, shown, masked ? &whole : nullptr);
  if (const auto& rule = definition.thread; rule && rule->key)
    made->thread = group_of("thread", rule->key, shown, masked ? &whole : nullptr);
  if (masked) {
    if (!credentials_) {
      std::vector<std::string> found;
      find_credentials(*value_, found);
      credentials_ = std::move(found);
    }
    made->credentials = *credentials_;
  }
  return made;
}

std::shared_ptr<prepared_payload>
payload_preparer::prepare(const recipient& to, accepted_delivery& accepted, instant now) {
  const auto& hook = std::get<webhook_stimulus>(to.version->definition.stimulus);
  const auto trigger = trigger_of(*workspace_, hook, accepted, now);
  if (!accepted.filtered)
    return prepare(to, trigger);
  accepted.filtered = filter_reason_for_log(*workspace_, *to.version, *accepted.filtered, *value_,
                                            guard_for(to).shown.get());
  return prepare_for_log(to, trigger);
}

} // namespace reeve
