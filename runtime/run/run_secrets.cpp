#include "runtime/run/run_secrets.hpp"

#include "runtime/base/text.hpp"
#include "runtime/policy/credential_fields.hpp"
#include "runtime/records/sealed_output.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/run_state.hpp"
#include "runtime/run/withheld_values.hpp"

namespace reeve {
namespace {

std::string hidden_key(const run_record& run, std::uint32_t number) {
  return keys::part(run.id, keys::run_part::hidden, {}, number);
}

/// What `owner` has stored, from its row of that number on.
std::vector<std::string> hidden_values(run_state& run, const run_record& owner,
                                       std::uint32_t first_row) {
  std::vector<std::string> wanted;
  for (auto number = first_row; number < owner.hidden_rows; ++number)
    wanted.push_back(hidden_key(owner, number));
  std::vector<std::string> values;
  for (const auto& sealed : load_all_existing<std::string>(run.ctx.rows, wanted))
    for (auto& value : decode<std::vector<std::string>>(open_sealed(sealed, run.ctx.node.sealer())))
      values.push_back(std::move(value));
  return values;
}

/// Brings the actor's copy up to what earlier decisions have stored.
void load_hidden_values(run_state& run) {
  auto& memo = run.memo;
  if (memo.hidden_rows >= run.record.hidden_rows)
    return;
  const auto values = hidden_values(run, run.record, memo.hidden_rows);
  if (!memo.hidden)
    memo.hidden = std::make_shared<masker>();
  constexpr std::size_t spellings = 12;
  for (const auto& value : values) {
    memo.hidden->add(value);
    memo.bytes += spellings * value.size();
  }
  memo.hidden_rows = run.record.hidden_rows;
}

} // namespace

masker given_secrets(const workspace_view& workspace, const automation_version& version) {
  masker secrets;
  secrets.include(version.credentials);
  for (const auto& named : version.references) {
    const auto* entry = named.by_step ? workspace.find(resource_kind::secret, named.name) : nullptr;
    // Naming a secret that it may not have must tell a version's author nothing.
    if (entry != nullptr && (version.by_admin || entry->shared))
      secrets.add(entry->secret);
  }
  return secrets;
}

masker masker_for(const workspace_view& workspace, const automation_version& version) {
  auto secrets = given_secrets(workspace, version);
  secrets.include(workspace.secrets());
  return secrets;
}

masker& run_secrets::own() {
  if (!own_) {
    load_hidden_values(*run_);
    own_ = std::make_shared<masker>(given_secrets(run_->workspace, run_->version()));
    own_->include(run_->memo.hidden);
    all_.include(own_);
    all_.include(run_->workspace.secrets());
  }
  return *own_;
}

const masker& run_secrets::all() {
  own();
  return all_;
}

std::shared_ptr<const masker> run_secrets::snapshot() {
  load_hidden_values(*run_);
  auto copy = std::make_shared<masker>(masker_for(run_->workspace, run_->version()));
  if (run_->memo.hidden)
    copy->include(std::make_shared<masker>(*run_->memo.hidden));
  for (const auto& value : learnt_)
    copy->add(value);
  return copy;
}

void run_secrets::learn(const std::string& value) {
  if (own().has(value))
    return;
  own().add(value);
  learnt_.push_back(value);
}

void run_secrets::learn_beginnings(const std::vector<std::string>* in_payload) {
  auto& run = *run_;
  std::vector<std::string> values;
  if (in_payload != nullptr)
    values = *in_payload;
  else if (!run.memo.stimulus)
    find_credentials(run.stimulus(), values);
  const auto earlier = run.record.retry_of
                           ? reeve::load<run_record>(run.ctx.rows, keys::run(*run.record.retry_of))
                           : std::nullopt;
  // A member's version does not inherit them, since masking would confirm guesses at their values.
  if (earlier && (earlier->version == run.record.version || run.version().by_admin))
    for (auto& value : hidden_values(run, *earlier, 0))
      values.push_back(std::move(value));
  for (const auto& value : values)
    learn(value);
}

void run_secrets::add(std::shared_ptr<const masker> more) {
  own().include(std::move(more));
}

void run_secrets::guard(guarded_value& data) {
  std::vector<std::string> found;
  const bool names_credentials = find_credentials(data.shown(), found);
  for (const auto& credential : found)
    learn(credential);
  if (!names_credentials && !all().finds_in(data.shown()))
    return;
  if (!data.masked)
    data.masked = copy_of(data.value);
  hide_credentials(*data.masked, all());
}

json::value run_secrets::shown(json::value value) {
  guarded_value data{std::move(value)};
  guard(data);
  return data.masked ? *std::move(data.masked) : std::move(data.value);
}

std::string run_secrets::in_message(std::string message) {
  all().hide(message);
  json::value text(to_valid_utf8(message));
  hide_credentials(text, all());
  return own().without_cut_ends(to_display(text));
}

stored_value run_secrets::store(const guarded_value& data) const {
  if (!data.masked)
    return {to_json(data.value)};
  return {to_json(*data.masked), data.is_withheld
                                     ? std::string{withheld_seal}
                                     : run_->ctx.node.sealer().seal(to_json(data.value))};
}

json::value run_secrets::open_output(const large_text& sealed) const {
  const auto& sealer = run_->ctx.node.sealer();
  return stored_json(sealed.with_text(run_->ctx.rows, [&sealer](std::string_view whole) {
    return reeve::open_output(whole, sealer);
  }));
}

std::string run_secrets::seal_if_hidden(json::value value, bool is_sensitive) {
  guarded_value data{std::move(value)};
  guard(data);
  const auto text = to_json(data.value);
  return data.masked || is_sensitive ? run_->ctx.node.sealer().seal(text) : text;
}

json::value run_secrets::open(const large_text& stored) const {
  return is_sealed(stored.head()) ? open_output(stored) : stored_json(run_->ctx.rows, stored);
}

void run_secrets::save() {
  auto& run = run_->record;
  if (!learnt_.empty())
    run_->ctx.rows.put(hidden_key(run, run.hidden_rows++),
                       run_->ctx.node.sealer().seal(encode(learnt_)));
}

} // namespace reeve
