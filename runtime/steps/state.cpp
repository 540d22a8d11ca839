#include "runtime/steps/state.hpp"

#include "runtime/base/limits.hpp"
#include "runtime/base/number.hpp"
#include "runtime/records/state.hpp"
#include "runtime/records/stored_text.hpp"
#include "runtime/run/approvals.hpp"
#include "runtime/run/key_templates.hpp"
#include "runtime/run/rendering.hpp"
#include "runtime/run/run_files.hpp"
#include "runtime/run/runnable_step.hpp"
#include "runtime/run/step_endings.hpp"

#include <fmt/core.h>

#include <array>

namespace reeve {
namespace {

enum class state_operation : std::uint8_t { get, set, add, append, erase };
constexpr std::array<std::string_view, 5> operation_names{"get", "set", "add", "append", "delete"};

/// One key as a run sees it. A dry run keeps its changes among its own rows.
class state_entry {
public:
  state_entry(run_state& run, std::string_view key) : run_(&run) {
    const auto digest = keys::digest_of_key(key);
    real_key_ = keys::state(run.record.id.owner(), digest);
    if (run.record.dry_run)
      dry_key_ = keys::part(run.record.id, keys::run_part::dry_state, digest);
  }

  std::optional<state_record> load() {
    auto& ctx = run_->ctx;
    if (auto own = dry_key_.empty() ? std::nullopt : reeve::load<state_record>(ctx.rows, dry_key_))
      return own->value.empty() ? std::nullopt : own;
    return ctx.shared.load<state_record>(ctx.rows, real_key_, ctx.now);
  }
  /// A record without a value deletes the key.
  void store(const state_record& record) {
    auto& ctx = run_->ctx;
    if (!dry_key_.empty())
      ctx.rows.put(dry_key_, record);
    else if (record.value.empty())
      ctx.shared.erase(ctx.rows, real_key_);
    else
      ctx.shared.put(ctx.rows, real_key_, record);
  }

private:
  run_state* run_;
  std::string real_key_;
  std::string dry_key_;
};

/// A member could otherwise read a hidden value, by saving a version that sends it out.
bool is_kept_from(run_state& run, const state_record& record) {
  return !record.sealed_value.empty() && record.version != run.record.version &&
         !run.version().by_admin;
}

void hold_files_of(run_state& run, const state_record& record) {
  for (const auto& file : record.files)
    if (!file.contents.is_sealed || record.version == run.record.version || run.version().by_admin)
      hold_files(run, {&file, 1});
}

stored_value output_of(run_state& run, const std::optional<state_record>& record) {
  if (!record)
    return {"null"};
  hold_files_of(run, *record);
  return {record->value,
          is_kept_from(run, *record) ? std::string{withheld_seal} : record->sealed_value};
}

result<guarded_value> value_of(run_state& run, const state_record& record) {
  if (is_kept_from(run, record))
    return fault{
        "it holds a hidden value of an earlier version, which only a version that an admin "
        "saved may use"};
  hold_files_of(run, record);
  auto shown = stored_json(run.ctx.rows, record.value);
  if (record.sealed_value.empty())
    return guarded_value{std::move(shown)};
  return guarded_value{run.secrets.open_output(record.sealed_value), std::move(shown)};
}

result<guarded_value> sum_of(const guarded_value& before, const guarded_value& more) {
  if (!is_number(before.value))
    return fault{fmt::format("it holds {}, and not a number", describe_type(before.value))};
  const auto amount = is_text(more.value) ? plain_decimal(more.value.get_string()) : more.value;
  if (!amount || !is_number(*amount))
    return fault{fmt::format("`value` must be a number, but it is {}", describe_type(more.value))};
  auto total = add_numbers({before.value, *amount});
  if (!total)
    return fault{"the sum has too many digits"};
  guarded_value sum{*std::move(total)};
  if (before.masked || more.masked)
    sum.masked = hidden_credential;
  return sum;
}

result<guarded_value> with_element(guarded_value list, const guarded_value& element) {
  if (!list.value.is_array())
    return fault{fmt::format("it holds {}, and not a list", describe_type(list.value))};
  if (element.masked && !list.masked)
    list.masked = copy_of(list.value);
  list.value.get_array().push_back(element.value);
  if (list.masked && list.masked->is_array())
    list.masked->get_array().push_back(element.shown());
  return list;
}

struct state_step final : runnable_step {
  state_operation operation = state_operation::get;
  value_template key;
  value_template value;
  std::optional<duration> ttl;

  [[nodiscard]] step_traits traits() const override { return {.is_instant = true}; }
  [[nodiscard]] std::string_view operation_name() const {
    return operation_names.at(static_cast<std::size_t>(operation));
  }

  void begin(const active_step& step) const override {
    const auto name = render_key(step.data(), key);
    if (!succeeded(step, name))
      return;
    auto given = render_guarded(step.data(), value);
    if (!succeeded(step, given))
      return;
    if (is_sensitive(step))
      given->masked = hidden_credential;
    const auto show = [&] {
      return json::object{
          {"operation", operation_name()}, {"key", name->shown}, {"value", given->shown()}};
    };
    if (!is_cleared(step, "state", show))
      return;
    state_entry entry{step.run, name->text};
    if (operation == state_operation::get)
      finish_step_with_text(step, output_of(step.run, entry.load()));
    else if (operation == state_operation::erase)
      erase(step, entry);
    else
      change(step, entry, name->shown, *std::move(given));
  }

  /// Doing it again would give another result, so a retry must not redo it unasked.
  static void mark_as_changed(const active_step& step) {
    if (!step.run.record.dry_run)
      mark_as_written(step);
  }

  static void erase(const active_step& step, state_entry& entry) {
    const auto before = entry.load();
    if (before) {
      entry.store({});
      mark_as_changed(step);
    }
    finish_step_with_text(step, output_of(step.run, before));
  }

  [[nodiscard]] result<guarded_value> combine(run_state& run,
                                              const std::optional<state_record>& before,
                                              const guarded_value& given) const {
    const bool adds = operation == state_operation::add;
    auto earlier = before ? value_of(run, *before)
                          : guarded_value{adds ? json::value(0) : json::value(json::array{})};
    if (!earlier)
      return earlier;
    return adds ? sum_of(*earlier, given) : with_element(*std::move(earlier), given);
  }

  void change(const active_step& step, state_entry& entry, const std::string& shown_key,
              guarded_value given) const {
    auto& run = step.run;
    const bool replaces = operation == state_operation::set;
    const auto before = replaces ? std::nullopt : entry.load();
    const auto after =
        replaces ? result<guarded_value>{std::move(given)} : combine(run, before, given);
    const auto refuse = [&](std::string_view why) {
      step_failed(
          step, error_cause::step_error,
          fmt::format("`{}` failed for the key \"{}\": {}", operation_name(), shown_key, why));
    };
    if (!after)
      return refuse(after.error().message);
    auto stored = run.secrets.store(*after);
    if (std::max(stored.masked.size(), stored.sealed.size()) > limits::state_value_bytes)
      return refuse(
          fmt::format("a value may have {} MB at most; keep less, or spread it over several keys",
                      limits::state_value_bytes / limits::megabyte));
    if (!nests_within(after->value, max_json_depth))
      return refuse(fmt::format("a value may nest {} levels deep at most", max_json_depth));
    entry.store({.key = shown_key,
                 .value = stored.masked,
                 .sealed_value = stored.sealed,
                 .version = run.record.version,
                 .changed_at = step.time(),
                 .expires_at = before ? before->expires_at
                               : ttl  ? step.time() + *ttl
                                      : never,
                 .run = run.record.id,
                 .files = held_files_in(run, after->value)});
    if (replaces)
      note_mark(step);
    else
      mark_as_changed(step);
    finish_step_with_text(step, std::move(stored));
  }
};

void read_state_value(reading::object_reader& keys, const reading::step_position& at,
                      state_step& made) {
  using enum state_operation;
  const auto value = keys.get_even_null("value");
  const auto ttl = keys.get("ttl");
  if (made.operation == get || made.operation == erase) {
    for (const auto* extra : {&value, &ttl})
      if (*extra)
        extra->refuse(fmt::format("`{}` takes only a key", made.operation_name()));
    return;
  }
  made.ttl = ttl.positive_span();
  if (value)
    made.value = read_value_template(value, at.sees());
  else if (made.operation == add)
    made.value = *value_template::parse(1);
  else
    keys.whole().refuse(fmt::format("`{}` needs a `value`", made.operation_name()));
}

step_kind_ptr read_state(const reading::field& source, const reading::step_position& at) {
  reading::object_reader keys{source};
  auto made = std::make_shared<state_step>();
  std::size_t named = 0;
  for (std::size_t index = 0; index < operation_names.size(); ++index) {
    if (const auto key = keys.get(operation_names.at(index))) {
      ++named;
      made->operation = static_cast<state_operation>(index);
      made->key = read_key_template(key, at.sees(), reading::key_use::may_be_fixed);
    }
  }
  if (named != 1 && keys.is_object())
    source.refuse(
        "`state` takes exactly one of `get`, `set`, `add`, `append` and `delete`, with the "
        "key as its value");
  read_state_value(keys, at, *made);
  finish_kind(keys);
  return made;
}

} // namespace

const step_reader state_reader{
    .key = "state", .read = read_state, .target_keys = {"add", "append"}};

} // namespace reeve
